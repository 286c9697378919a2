"""A workbook that `build` made, whose answers are table columns and defined names wherever they move."""

from verifier.book import Book
from verifier.parts import COSTS, DATA, Coefficients, Column, Dummy, Model, Parts, Sweep
from verifier.refs import Area
from workbook_templates import manifest as manifests
from workbook_templates.answers import steps
from workbook_templates.manifest import Manifest

OURS = ("model", "scores", "confusion", "metrics", "counts", "rates", "auc", "net", "optimum")


def read_manifest(book: Book) -> Manifest | None:
    if manifests.SHEET not in book.sheet_names:
        return None
    return Manifest.from_cells(row[0] for row in book.sheet(manifests.SHEET).rows)


def locate_generated(book: Book, manifest: Manifest) -> Parts | None:
    """None if the data is no longer as the manifest describes it, so that its parts must be searched for."""
    table = book.table("DataTable")
    if table is None:
        return None
    data = {header: Column(header, table.body.column(at)) for at, header in enumerate(table.headers)}
    needed = [manifest.outcome, *(name for model in manifest.models for name in model.columns)]
    if any(name not in data for name in [*needed, *([manifest.split] if manifest.split else [])]):
        return None
    parts = Parts(
        "generated", data[manifest.outcome], list(data.values()), [], book.find("Cutoff"), manifest=manifest
    )
    parts.costs = {name: cell for name in COSTS if (cell := book.find(name))}
    parts.is_train = data[manifest.split] if manifest.split else None
    parts.models = [_model(book, manifest, model, data, parts.lost) for model in manifest.models]
    makers = {
        name: f"dummies{model.suffix}"
        for model in reversed(manifest.models)
        for name in model.dummies_to_make
    }
    parts.dummies = [
        Dummy(data[dummy.column], data[dummy.source], dummy.level, makers.get(dummy.column, DATA))
        for dummy in manifest.dummies
        if dummy.column in data and dummy.source in data
    ]
    return parts


def _model(
    book: Book, manifest: Manifest, described: manifests.Model, data: dict[str, Column], lost: dict[str, str]
) -> Model:
    found: dict[str, dict[str, Area]] = {kind: {} for kind in OURS}
    for step in steps(manifest):
        for answer in step.answers if step.model == described and step.kind in OURS else ():
            table = book.table(answer.ref)
            area = (
                table.column(answer.column)
                if table and answer.column
                else None
                if answer.column
                else book.find(answer.ref)
            )
            if area:
                found[step.kind][answer.quantity] = area
            else:
                lost.setdefault(step.id, f"{answer.ref}[{answer.column}]" if answer.column else answer.ref)
    model = Model(described.name, described.suffix, [data[name] for name in described.columns])
    model.scores, model.classes = data.get(described.score), data.get(described.flag)
    if coefs := found["model"].get("coef"):
        cells = [
            coefs.nth(at) for at in range(min(coefs.height * coefs.width, 2 * len(described.columns) + 2))
        ]
        inserted = len(cells) > len(described.columns) + 1
        model.coefficients = Coefficients(
            [cell for cell in cells if not inserted or book.value(cell) is not None]
        )
    model.at_cutoff = Sweep(found["confusion"] | found["metrics"])
    model.results = {role: area for role, area in (found["auc"] | found["optimum"]).items() if role != "area"}
    table = book.table(described.table)
    if table and (thresholds := table.column("Threshold")):
        columns = found["counts"] | found["rates"] | found["auc"] | found["net"]
        if described.suffix and (net := table.column("Net")):  # given, for the chart
            columns["net"] = net
        model.table = Sweep(
            {role: area for role, area in columns.items() if role != "auc"}, thresholds, table.body
        )
    return model
