"""Looking at the pictures that the model was sent."""

import base64
import io

from PIL import Image

RED, BLUE = (255, 0, 0), (0, 0, 255)
PLOTLY_BARS = """
import numpy as np, plotly.graph_objects as go
bars = go.Bar(x=np.arange(20), y=np.arange(20) + 10.5, name='sold', marker_color='red')
go.Figure(bars, {'title': 'Revenue', 'yaxis': {'title': 'euros', 'range': [0, 50]}})
"""


def share_of(colour, image):
    """The part of a result's image that has exactly this colour."""
    picture = Image.open(io.BytesIO(base64.b64decode(image["data"]))).convert("RGB")
    area = picture.width * picture.height
    return sum(count for count, found in picture.getcolors(area) if found == colour) / area
