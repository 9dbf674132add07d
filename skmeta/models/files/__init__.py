"""Model files: a fitted model as JSON and arrays, which loads without running anything."""

from skmeta.models.files._container import read_description
from skmeta.models.files._model_file import load_model, save_model

__all__ = ["load_model", "read_description", "save_model"]
