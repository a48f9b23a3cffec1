"""A file of named arrays that is written a record at a time, and mapped to read.

Each record is an .npy of one structured element. The last 8 bytes are the sum of all
64-bit words before them, which takes a hundredth of a second for each 100 MB.
"""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike

from filesum.model.cpu.engine import Arrays

_LINE = 64  # Bytes. Each array starts at a multiple of this.


def write(path: Path, records: Iterable[Arrays]) -> None:
    """Write the records, holding one at a time."""
    sums = []
    with path.open("wb") as handle:
        for arrays in records:
            starts = np.cumsum(
                [0, *(a.nbytes + -a.nbytes % _LINE for a in arrays.values())]
            )
            layout = {
                "names": list(arrays),
                "formats": [(each.dtype, each.shape) for each in arrays.values()],
                "offsets": starts[:-1].tolist(),
                "itemsize": int(starts[-1]),
            }
            record: Any = np.zeros(1, np.dtype(layout))  # type: ignore[call-overload]
            for name, array in arrays.items():
                record[name] = array
            header = BytesIO()
            npy.write_array_header_2_0(header, npy.header_data_from_array_1_0(record))
            for data in (
                np.frombuffer(header.getvalue(), np.uint8),
                record.view(np.uint8),
            ):
                handle.write(data.data)
                sums.append(_sum(data))
        handle.write(np.array(sums, np.uint64).sum().tobytes())


def read(path: Path) -> list[Arrays]:
    """Map the records. Raise `ValueError` if the file is damaged."""
    records = []
    with path.open("rb") as handle:
        data = np.asarray(np.memmap(handle, np.uint8, "r"))
        if _sum(data[:-8]).tobytes() != data[-8:].tobytes():
            raise ValueError("its checksum is wrong")
        start = 0
        while start < len(data) - 8:
            handle.seek(start)
            npy.read_magic(handle)
            layout = npy.read_array_header_2_0(handle)[2]
            record = np.frombuffer(data, layout, 1, handle.tell())
            records.append({name: record[name][0] for name in layout.names or ()})
            start = handle.tell() + layout.itemsize
    if not records:
        raise ValueError("it is empty")
    return records


def _sum(data: ArrayLike) -> np.uint64:
    return np.asarray(data).view(np.uint64).sum()
