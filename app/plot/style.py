"""One hue for each kind of uncertainty, and one mark for each class, everywhere."""

#: Orange against blue stays apart under every common form of colour blindness.
HUES = {
    "aleatoric": "#e8770e",
    "epistemic": "#3576e8",
    "total": "#7c7f94",
    "neutral": "#2a9d8f",
    "error": "#b5489a",
    "model": "#8f5bd6",
}
#: A remedy has the hue of the kind of doubt that it removes.
REMEDY_HUES = {
    "rows": HUES["epistemic"],
    "features": HUES["aleatoric"],
    "labels": HUES["error"],
    "model": HUES["model"],
    "unclear": HUES["total"],
}
#: For the families of a stack, in their order. They stay near the blue of epistemic uncertainty,
#: away from the first classes' colours, and differ in lightness.
FAMILY_HUES = ("#3576e8", "#7fd0e8", "#7a3fb0")
TITLES = {"aleatoric": "Aleatoric", "epistemic": "Epistemic", "total": "Total"}
PLAIN = {
    "aleatoric": "noise, as the model sees it",
    "epistemic": "lack of knowledge, as the model sees it",
    "total": "both together",
}
_COLOURS = (
    *("#2fc4a5", "#a8236f", "#f2d338", "#4b3aa8", "#8fd0f5", "#1b6b35"),
    *("#f59bb4", "#7a4a1d", "#c7c7cf", "#a3a928", "#20232b"),
)
_SHAPES = (
    *("circle", "triangle-up", "square", "diamond", "cross", "triangle-down"),
    *("x", "star", "pentagon", "hourglass", "triangle-left", "bowtie"),
)


def mark(index: int) -> dict[str, str]:
    """Eleven colours and twelve shapes: 132 classes before a pair repeats."""
    return {"color": _COLOURS[index % len(_COLOURS)], "symbol": _SHAPES[index % len(_SHAPES)]}


def faded(colour: str, opacity: float) -> str:
    return f"rgba({','.join(map(str, bytes.fromhex(colour[1:])))},{opacity})"
