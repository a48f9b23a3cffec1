"""Run the command as ``python -m filesum``, which is what ``torchrun`` needs."""

from filesum.cli import main

if __name__ == "__main__":
    main(prog_name="filesum")
