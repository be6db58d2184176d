"""The claims about one graph as they are recorded: unprinted terms, each with its node and line."""
