"""What a static sentence-transformers model does besides taking the mean of its rows."""

import warnings
from pathlib import Path

from skmeta.formats import VectorFileError
from skmeta.sources._repository import Repository, read_json

_MODULES, _SETTINGS = "modules.json", "config_sentence_transformers.json"


def warn_of_other_steps(label: str, later_modules: list[str], prompt: str | None) -> None:
    """Name the steps that a table cannot take. Scaling to unit length is the vectorizer's own."""
    steps = [f"its {name} module" for name in later_modules if name != "Normalize"]
    steps += [f"its default prompt {prompt!r}"] if prompt else []
    if steps:
        warnings.warn(
            f"Only the token table of {label} is used, without {' and '.join(steps)}, so texts "
            "get other vectors than in sentence-transformers. SentenceEncoder runs all of it.",
            stacklevel=2,
        )


def read_static_settings(repository: Repository) -> tuple[int | None, tuple[Path, ...]]:
    """Return the width to which a static model cuts its vectors, and the files that tell it."""
    if _MODULES not in repository.names:
        return None, ()
    paths = tuple(
        repository.fetch(name) for name in (_MODULES, _SETTINGS) if name in repository.names
    )
    modules, settings, *_ = *map(read_json, paths), {}
    try:
        first, *later = [module["type"].rpartition(".")[2] for module in modules]
        prompt = (settings.get("prompts") or {}).get(settings.get("default_prompt_name"))
        width = int(settings.get("truncate_dim") or 0) or None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise VectorFileError(
            f"{repository.label} has a {_MODULES} or {_SETTINGS} that is not as "
            f"sentence-transformers writes it ({error!r}). Save or download the model again."
        ) from None
    if first != "StaticEmbedding":
        return None, ()
    warn_of_other_steps(repository.label, later, prompt)
    return width, paths
