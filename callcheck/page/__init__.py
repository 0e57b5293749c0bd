"""The lesson's page, in `--lab` and in the browser edition: a JupyterLab extension and its link."""

from pathlib import Path

EXTENSION = Path(__file__).with_name("lesson-page")  # its folder has the extension's name
