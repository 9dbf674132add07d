"""Where word vectors come from: files, models, other libraries, graphs and a catalogue."""

from skmeta.sources._builtin import BuiltinEmbedding as BuiltinEmbedding
from skmeta.sources._builtin import load_builtin as load_builtin
from skmeta.sources._catalogue import CATALOGUE, CatalogueEntry
from skmeta.sources._graph import embed_graph
from skmeta.sources._load import Source, load_embedding
from skmeta.sources._load import resolve_source as resolve_source
from skmeta.sources._locate import locate as locate
from skmeta.sources._piece_tables import table_of_pieces as table_of_pieces
from skmeta.sources._repository import is_only_downloaded as is_only_downloaded
from skmeta.sources._word_list import embed_words
from skmeta.sources._wordnet import read_wordnet

__all__ = [
    "CATALOGUE",
    "CatalogueEntry",
    "Source",
    "embed_graph",
    "embed_words",
    "load_embedding",
    "read_wordnet",
]
