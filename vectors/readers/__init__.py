"""Readers turn a file into records. Each is a subclass of `Reader`, with a row in this table."""

from ...base.table import Table
from .interface import Reader

READERS: Table[type[Reader]] = Table.of_modules(
    "reader",
    __package__,
    {
        "native": "native:NativeReader",
        "json": "json_values:JsonReader",
        "yaml": "yaml_values:YamlReader",
        "csv": "csv_rows:CsvReader",
        "rsp": "rsp:RspReader",
        "toml": "toml_values:TomlReader",
        "xml": "xml_elements:XmlReader",
        "files": "files:FilesReader",
        "text": "text_lines:TextReader",
    },
)


def _plain(name: str) -> str:
    return name.lower().removesuffix(".gz")


def reader_for(name: str) -> str:
    """The reader of other people's files that a file's name suggests."""
    mapped = ((format, reader) for format, reader in READERS.items() if reader.is_mapped)
    return next(format for format, reader in mapped if _plain(name).endswith(reader.suffixes))


def needs_a_mapping(name: str) -> bool:
    """Whether a file's name belongs to one reader, and cannot be that of a native suite."""
    own = READERS[reader_for(name)].suffixes
    return "" not in own and not _plain(name).endswith(READERS["native"].suffixes)


def mapping_hint(name: str) -> str:
    format = reader_for(name)
    return f'it looks like {format}: set format = "{format}" in the config, and map its fields'
