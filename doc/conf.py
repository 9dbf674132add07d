"""Sphinx configuration."""

import skmeta

project = "skmeta"
author = copyright = "The skmeta developers"
release = skmeta.__version__

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
default_role = "literal"

html_theme = "pydata_sphinx_theme"
html_theme_options = {"header_links_before_dropdown": 4}
html_show_sourcelink = False

autodoc_typehints = "none"
numpydoc_show_class_members = False
numpydoc_class_members_toctree = False

sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "filename_pattern": r"[\\/]plot_",
    "abort_on_example_error": False,
    "download_all_examples": False,
    "write_computation_times": False,
}


def skip_inherited(app, what, name, member, skip, options):
    """Leave the methods that scikit-learn defines, and their links, to its own manual."""
    return True if (getattr(member, "__module__", "") or "").startswith("sklearn") else None


def setup(app):
    app.connect("autodoc-skip-member", skip_inherited)
