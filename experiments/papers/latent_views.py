"""Latents by domain: as a 2-D plot, and in TensorBoard's projector."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seqtag.formats.highlighting import printable
from seqtag.system import atomic

if TYPE_CHECKING:
    from ssd_tf.probes import Latents

PLOT = "latents.png"
FILES = (
    PLOT,
    *(f"tensorboard/{name}" for name in ("tokens.tsv", "z.tsv", "v.tsv", "projector_config.pbtxt")),
)
_TOKENS = 600  # Of each domain.

Points = Mapping[str, Mapping[str, list[list[float]]]]  # By latent, then by domain.


def write(domains: Mapping[str, Latents], title: str, folder: Path) -> Points:
    """Writes both views of a sample of tokens into `folder`, and returns the plot's points."""
    from sklearn.manifold import TSNE

    random, size = np.random.default_rng(0), min(_TOKENS, *(len(d.words) for d in domains.values()))
    rows = {name: random.choice(len(d.words), size, replace=False) for name, d in domains.items()}
    labels = ["domain\tword"] + [
        f"{name}\t{'_'.join(printable(domains[name].words[i]).split()) or '_'}"
        for name in domains
        for i in rows[name]
    ]
    board, points, config = folder / "tensorboard", {}, ""
    atomic.write_text(board / "tokens.tsv", "\n".join(labels) + "\n")
    for letter in ("z", "v"):
        values = np.concatenate([d.values[letter][rows[name]] for name, d in domains.items()])
        with atomic.replacing(board / f"{letter}.tsv") as draft:
            np.savetxt(draft, values, "%.4g", "\t")
        config += (
            f'embeddings {{ tensor_name: "{letter}" tensor_path: "{letter}.tsv" '
            'metadata_path: "tokens.tsv" }\n'
        )
        plane = TSNE(perplexity=min(30, size / 2), random_state=0).fit_transform(values)
        halves = np.split(plane.astype(float).round(1), len(domains))
        points[letter] = {name: half.tolist() for name, half in zip(domains, halves, strict=True)}
    atomic.write_text(board / "projector_config.pbtxt", config)
    plot({title: points}, folder / PLOT)
    return points


def plot(runs: Mapping[str, Points], file: Path) -> None:
    """A column for each of `runs`, with its z above its v."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(0.4 + 3 * len(runs), 6.2), layout="constrained")
    grid: Any = figure.subplots(2, len(runs), squeeze=False)
    for column, (title, points) in zip(grid.T, runs.items(), strict=True):
        for axes, (letter, domains) in zip(column, points.items(), strict=True):
            for name, plane in domains.items():
                axes.scatter(*np.transpose(plane), s=5, alpha=0.6, linewidths=0, label=name)
            axes.set(xticks=[], yticks=[])
            axes.set_title(f"{title}: {letter}", fontsize=10, parse_math=False)
    grid[0, 0].legend(markerscale=3, title="t-SNE of tokens", fontsize=8, title_fontsize=8)
    with atomic.replacing(file) as draft:
        figure.savefig(draft, format="png", dpi=120)
