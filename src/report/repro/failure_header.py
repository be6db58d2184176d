"""Replays a graph that failed to compile, on made-up inputs. Written by tv-check.

Exit status: 1 if it fails as before, 0 if it runs, 2 if it fails in another way.
"""

import math
import operator
import sys
import traceback

import torch
import torch._dynamo
