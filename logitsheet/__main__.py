"""`python -m logitsheet`."""

from logitsheet.cli import main

if __name__ == "__main__":
    main()
