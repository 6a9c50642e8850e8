"""A bar chart that needs no plotting library. The demo copies this file beside its notebook."""

from html import escape

_ROW = 30
_LABEL = 80
_LONGEST_BAR = 260


class BarChart:
    """Shows a percentage for each name."""

    def __init__(self, percentages: dict[str, float]) -> None:
        self.percentages = percentages

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {value:.1f}%" for name, value in self.percentages.items())

    def _repr_svg_(self) -> str:
        scale = _LONGEST_BAR / max([40, *self.percentages.values()])
        shapes = ['<rect width="100%" height="100%" fill="white"/>']
        for index, (name, value) in enumerate(self.percentages.items()):
            top, length = index * _ROW + 8, round(value * scale)
            shapes += [
                f'<text x="8" y="{top + 15}">{escape(name)}</text>',
                f'<rect x="{_LABEL}" y="{top}" width="{length}" height="22" fill="#1976d2"/>',
                f'<text x="{_LABEL + length + 6}" y="{top + 15}">{value:.1f}%</text>',
            ]
        size = f'width="{_LABEL + _LONGEST_BAR + 70}" height="{len(self.percentages) * _ROW + 8}"'
        font = 'font-family="sans-serif" font-size="13"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>{"".join(shapes)}</svg>'
