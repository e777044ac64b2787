"""The librarian's command line."""

import argparse

from lending.archive import closed_loans, purge_archive
from lending.billing.fines import late_fee


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="lending")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("fee").add_argument("days", type=int)
    commands.add_parser("count").add_argument("year", type=int)
    commands.add_parser("purge")
    options = parser.parse_args(argv)
    if options.command == "fee":
        print(f"{late_fee(options.days) / 100:.2f}")
    elif options.command == "count":
        print(len(closed_loans(options.year)))
    else:
        print(f"{purge_archive()} years deleted")
