"""`python -m training`: render, train and export, each with one command."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click
from tqdm import tqdm

from koan.errors import InputError
from training.datasets import tiles
from training.datasets.tables import KINDS, write_table
from vision.adaptation.examples import read_examples
from vision.networks.runner import SHIPPED

_folder = click.Path(file_okay=False, path_type=Path)
_data = click.option("--data", type=_folder, default="training-data", show_default=True, help="The working folder.")
_seed = click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
_TILE_FOLDERS = {"finder": "wide-tiles", "reader": "tiles"}
_network = click.argument("name", type=click.Choice(list(_TILE_FOLDERS)))


@click.group()
def main() -> None:
    """Make the networks that read koans. Any of these can be stopped, and goes on when it is run again."""


@main.command()
@click.argument("name", type=click.Choice(list(_TILE_FOLDERS)), default="reader")
@_data
@_seed
@click.option("--count", type=click.IntRange(1), default=24_000, show_default=True, help="How many tiles.")
@click.option("--workers", type=click.IntRange(1), help="How many processes; by default, one for each core.")
def render(name: str, data: Path, seed: int, count: int, workers: int | None) -> None:
    """Render training tiles for a network: by default, the reader."""
    folder = data / _TILE_FOLDERS[name]
    shards = range(-(-count // tiles.TILES_PER_SHARD))
    folder.mkdir(parents=True, exist_ok=True)
    missing = [shard for shard in shards if not tiles.shard_path(folder, seed, shard).exists()]
    with ProcessPoolExecutor(workers) as pool:
        written = pool.map(partial(tiles.write_shard, folder, seed, is_wide=name == "finder"), missing)
        for _ in tqdm(written, "shards", total=len(shards), initial=len(shards) - len(missing)):
            pass


@main.command()
@click.argument("folder", type=_folder)
@_seed
@click.option("--count", type=click.IntRange(1), default=40, show_default=True, help="How many tables.")
@click.option("--kind", type=click.Choice(list(KINDS)), default="tidy", show_default=True)
def tables(folder: Path, seed: int, count: int, kind: str) -> None:
    """Render whole tables with their truth, for `zendo evaluate`."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in tqdm(range(count), "tables"):
        write_table(folder, seed, number, kind)


@main.command()
@click.argument("folder", type=_folder)
@_data
@click.option("--copies", type=click.IntRange(1), default=10, show_default=True, help="How many tiles each counts as.")
def add(folder: Path, data: Path, copies: int) -> None:
    """Add a folder of labelled pictures, such as "learn my set" exports, to the reader's training tiles."""
    try:
        lines = [
            tiles.tile_to_line(tiles.tile_of(each)) + "\n" for each in tqdm(read_examples(folder).values(), "koans")
        ]
    except InputError as error:
        raise click.ClickException(str(error)) from None
    (own := data / _TILE_FOLDERS["reader"]).mkdir(parents=True, exist_ok=True)
    (own / f"own-{folder.resolve().name}.jsonl").write_text("".join(lines * copies))


@main.command()
@_network
@_data
@_seed
@click.option("--steps", type=click.IntRange(1), default=8000, show_default=True, help="The step to stop at.")
@click.option("--rate", type=float, default=0.01, show_default=True, help="The peak learning rate.")
@click.option("--threads", type=click.IntRange(1), help="By default, one for each core.")
@click.option("--from-shipped", is_flag=True, help="With no checkpoint, start from the shipped weights.")
def train(name: str, data: Path, seed: int, steps: int, rate: float, threads: int | None, from_shipped: bool) -> None:
    """Train a network on the rendered tiles."""
    import torch

    from training.train import export, loop

    if not (tile_set := tiles.TileSet(data / _TILE_FOLDERS[name])):
        raise click.ClickException(f"{data} has no tiles for the {name}; run `python -m training render {name}` first.")
    torch.manual_seed(seed)
    torch.set_num_threads(threads or torch.get_num_threads())
    network = loop.RECIPES[name].network()
    if from_shipped:
        export.load_weights(network, SHIPPED / f"{name}.onnx")
    loop.train(name, network, tile_set, data / f"{name}.pt", steps, rate, seed)


@main.command()
@_network
@_data
@click.option("--to", type=_folder, default=SHIPPED, help="By default, over the shipped weights.")
def export(name: str, data: Path, to: Path) -> None:
    """Write a trained network as ONNX."""
    import torch

    from training.train import export, loop

    checkpoint = data / f"{name}.pt"
    if not checkpoint.exists():
        raise click.ClickException(f"There is no {checkpoint}; run `python -m training train {name}` first.")
    network = loop.RECIPES[name].network()
    network.load_state_dict(torch.load(checkpoint)["weights"])
    to.mkdir(parents=True, exist_ok=True)
    for path in tqdm([to / f"{name}.onnx"], "export"):
        export.export(name, network, path)


@main.command()
@click.argument("folders", type=_folder, nargs=-1, required=True)
def doubt(folders: tuple[Path, ...]) -> None:
    """Print the constants that make the shipped networks' probabilities honest on folders of rendered tables."""
    from training.train.doubt import cases, constants

    try:
        found = [each for folder in folders for each in tqdm(cases(folder), "tables")]
    except InputError as error:
        raise click.ClickException(str(error)) from None
    for name, values in constants(found).items():
        click.echo(f"{name}: {', '.join(f'{value:.2f}' for value in values)}")


if __name__ == "__main__":
    main()
