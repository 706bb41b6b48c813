"""`python -m training`: train and export the networks, and check them."""

from pathlib import Path

import click
import torch
from tqdm import tqdm

from koan.errors import InputError
from training.datasets import tiles
from training.datasets.tables import KINDS, write_table
from training.train import loop, pooling, whole_koans
from training.train.doubt import cases, constants
from training.train.export import load_weights, write_onnx
from vision.adaptation.examples import read_examples
from vision.networks.runner import SHIPPED

_folder = click.Path(file_okay=False, path_type=Path)
_data = click.option("--data", type=_folder, default="training-data", show_default=True, help="The working folder.")
_seed = click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
_networks = click.Choice(list(loop.RECIPES))


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except InputError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands)
def main() -> None:
    """Make the networks that read koans. Any of these can be stopped, and goes on when it is run again."""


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
    own = tiles.stacked([tiles.tile_of(each) for each in tqdm(read_examples(folder).values(), "koans")])
    data.mkdir(parents=True, exist_ok=True)
    torch.save(own | {"share": own["share"] * copies}, data / f"own-{folder.resolve().name}.tiles")


@main.command()
@click.argument("names", type=_networks, nargs=-1, required=True)
@_data
@_seed
@click.option("--steps", type=click.IntRange(1), default=8000, show_default=True, help="The step to stop at.")
@click.option("--rate", type=float, default=0.01, show_default=True, help="The peak learning rate.")
@click.option("--threads", type=click.IntRange(1), help="By default, one for each core.")
@click.option("--from-shipped", is_flag=True, help="Start from the shipped weights.")
def train(
    names: list[str], data: Path, seed: int, steps: int, rate: float, threads: int | None, from_shipped: bool
) -> None:
    """Train one network or several, on an NVIDIA graphics card if there is one."""
    torch.manual_seed(seed)
    torch.set_num_threads(threads or torch.get_num_threads())
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    data.mkdir(parents=True, exist_ok=True)
    learners = []
    for name in dict.fromkeys(names):
        network = loop.RECIPES[name].network()
        if from_shipped:
            load_weights(network, SHIPPED / f"{name}.onnx")
        learners.append(loop.Learner(loop.RECIPES[name], network, data / f"{name}.pt", device))
    own = [torch.load(path) for path in sorted(data.glob("own-*.tiles"))]
    loop.train(learners, tiles.joined(own) if own else {}, steps, rate, seed, device)


@main.command()
@click.argument("name", type=_networks)
@_data
@click.option("--to", type=_folder, default=SHIPPED, help="By default, over the shipped weights.")
def export(name: str, data: Path, to: Path) -> None:
    """Write a trained network as ONNX."""
    checkpoint = data / f"{name}.pt"
    if not checkpoint.exists():
        raise click.ClickException(f"There is no {checkpoint}; run `python -m training train {name}` first.")
    network = loop.RECIPES[name].network()
    network.load_state_dict(torch.load(checkpoint, "cpu")["weights"])
    to.mkdir(parents=True, exist_ok=True)
    for path in tqdm([to / f"{name}.onnx"], "export"):
        write_onnx(name, network, path)


@main.command()
@click.argument("folders", type=_folder, nargs=-1, required=True)
def doubt(folders: tuple[Path, ...]) -> None:
    """Print the constants that make the shipped networks' probabilities honest on folders of rendered tables."""
    found, opinions = zip(*(each for folder in folders for each in tqdm(cases(folder), "tables")), strict=True)
    koans = [each for folder in folders for each in tqdm(whole_koans.outcomes(folder), "koans")]
    measured = pooling.best_shares([each for table in opinions for each in table]) | constants(found)
    measured["whole_koan: weights, given all those"] = whole_koans.best_weights(koans)
    for name, values in measured.items():
        click.echo(f"{name}: {', '.join(f'{value:.2f}' for value in values)}")


if __name__ == "__main__":
    main()
