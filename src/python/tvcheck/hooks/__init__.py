"""The handlers that `patching.table` names.

They are imported at a hook's first call, which may come while PyTorch is half loaded. So at their
top they import nothing of PyTorch but `torch`.
"""
