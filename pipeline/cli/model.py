"""`model`."""

import typer

app = typer.Typer(help="Inspect, measure, calibrate and train models.", no_args_is_help=True)
