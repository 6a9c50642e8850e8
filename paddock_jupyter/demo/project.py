"""The demo's folder: made-up flights, and a notebook with only a title."""

import shutil
from pathlib import Path

import nbformat

NOTEBOOK = "flights.ipynb"

_SEASONS = ("Autumn", "Spring", "Summer", "Winter")
# For each airport: its flights, those over 15 minutes late, and those over an hour late.
_AIRPORTS = {"Eastport": (400, 126, 49), "Hillside": (350, 78, 30), "Lakeview": (250, 42, 14)}


def create(folder: Path) -> None:
    rows = ["airport,season,delay"]
    for airport, (flights, late, very_late) in _AIRPORTS.items():
        delays = [75] * very_late + [30] * (late - very_late) + [2] * (flights - late)
        for index, delay in enumerate(delays):
            # Winter gets two shares of the late flights.
            season = _SEASONS[min(index % 5, 3) if index < late else index % 4]
            rows.append(f"{airport},{season},{delay}")
    (folder / "flights.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    shutil.copyfile(Path(__file__).with_name("charts.py"), folder / "charts.py")
    title = "# Late flights\n\nThe airports and flights in `flights.csv` are made up."
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_markdown_cell(title)], metadata={"kernelspec": kernel}
    )
    nbformat.write(notebook, folder / NOTEBOOK)
