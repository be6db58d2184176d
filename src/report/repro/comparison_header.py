"""Compiles a function with one input, and calls it with another. Written by tv-check.

Exit status: 1 if eager and compiled disagree, 0 if they agree, 2 if it does not compile.
"""

import math
import operator
import sys

import torch
import torch._dynamo
