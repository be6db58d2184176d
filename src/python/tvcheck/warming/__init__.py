"""The side of `warm_up` that must live in the process: making the calls, and watching them."""
