"""`python main.py` starts the app, and takes the same arguments as the `tercet` command."""

from tercet.cli import main

if __name__ == "__main__":
    main()
