"""Answers the extension's calls, in logitsheet's own Python, until LibreOffice closes the pipe."""

import pickle
import sys
from typing import BinaryIO

from xl_addin import functions

PROTOCOL = 4  # understood by any Python that LibreOffice ships with


def serve(calls: BinaryIO, answers: BinaryIO) -> None:
    while True:
        try:
            name, arguments = pickle.load(calls)
        except EOFError:
            return
        pickle.dump(getattr(functions, name)(*arguments), answers, PROTOCOL)
        answers.flush()


if __name__ == "__main__":
    pipe, sys.stdout = sys.stdout.buffer, sys.stderr  # a stray print must not land among the answers
    serve(sys.stdin.buffer, pipe)
