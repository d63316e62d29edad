import subprocess
import sys

NAMES = ("accuracy", "speed", "scale", "features", "tables", "coverage", "dashboard", "visitors")

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    # Each has its own process, so that its peak memory is not an earlier benchmark's.
    program = f"from benchmarks.{name} import main; main()"
    subprocess.run([sys.executable, "-c", program], check=True)
