"""The conversation files of the WASSA shared tasks: TSV in 2023, CSV in 2024."""

import re
from collections.abc import Iterator

from empathkit.formats.readers import delimited
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source

_HEADER_2023 = re.compile(r"conversation_id\tturn_id\ttext\t[\w\t]*speaker_number\tarticle_id\t")
# A spreadsheet that saves the file again drops these quotes, and the backslash escapes with them.
_HEADER_2024 = re.compile(r'id,article_id,conversation_id,turn_id,"speaker(?:_id)?","text",')


def recognises(source: Source) -> bool:
    return bool(_HEADER_2023.match(source.head) or _HEADER_2024.match(source.head))


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    is_2023 = "\t" in source.head.partition("\n")[0]
    return delimited.read(source, options, account, escape=None if is_2023 else "\\")


FORMAT = Format("wassa", recognises, read, is_table=True)
