try:
    run(program, traced())
    print("eager: runs")
except Exception as error:
    print(f"eager: raises {error!r}")
try:
    run(compiled, traced())
except Exception as error:
    traceback.print_exc()
    same = type(error).__name__ == RECORDED_EXCEPTION
    print(f"compiled: raises {type(error).__name__},", "as before" if same else "unlike before")
    sys.exit(1 if same else 2)
print(f"compiled: runs on PyTorch {torch.__version__}")
