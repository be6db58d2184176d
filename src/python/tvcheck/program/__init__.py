"""An FX graph as data, from which `tv-check repro` writes a script. It holds no tensor values."""
