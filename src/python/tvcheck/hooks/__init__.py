"""Each module here has an `install(module)`, which `activation` calls with a module of PyTorch."""
