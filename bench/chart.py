"""A bar chart as SVG."""

from html import escape

COLOURS = ["#1b6ca8", "#c8553d", "#8d99ae"]
LEFT, WIDTH, BAR = 190, 470, 11


def bar_chart(title: str, series: list[str], rows: dict[str, list[float]]) -> str:
    """Each row has a bar for each series."""
    scale = WIDTH / max(max(values) for values in rows.values())
    parts = [f'<text x="10" y="20" font-size="14" font-weight="bold">{escape(title)}</text>']
    for index, name in enumerate(series):
        x = LEFT + 90 * index
        parts += [f'<rect x="{x}" y="32" width="{BAR}" height="{BAR}" fill="{COLOURS[index]}"/>',
                  f'<text x="{x + 16}" y="42">{escape(name)}</text>']
    y = 56
    for label, values in rows.items():
        parts.append(f'<text x="{LEFT - 8}" y="{y + 4 + BAR * len(values) // 2}" '
                     f'text-anchor="end">{escape(label)}</text>')
        for colour, value in zip(COLOURS, values):
            parts += [f'<rect x="{LEFT}" y="{y}" width="{value * scale:.0f}" height="{BAR - 1}" '
                      f'fill="{colour}"/>',
                      f'<text x="{LEFT + value * scale + 4:.0f}" y="{y + 9}" font-size="10">'
                      f'{value:.0f}</text>']
            y += BAR
        y += 8
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 45}" height="{y}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])
