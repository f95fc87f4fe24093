"""The columns of the formats that are tables, with the names that people give them."""

from photonic_traces import units
from photonic_traces.io.table import Column

_SRC = Column("src", "source from sender srcid srcrank sourcerank srchost")
_DST = Column("dst", "dest destination to receiver target dstid dstrank destinationrank dsthost")
_BYTES = Column("bytes", "size flowsize messagesize length", units=units.SIZE.units)
_START_NAMES = "starttime time arrival arrivaltime timestamp"
PACKETS = Column("packets", "pkts packetcount numpackets")
GAP = Column("gap", "interarrival interarrivaltime", units=units.TIME.units, scale=10**12)


def _start(unit: str, required: bool = True) -> Column:
    return Column("start", _START_NAMES, required, units.TIME.units, units.TIME.units[unit])


FLOWS = (_SRC, _DST, _BYTES, _start("s", required=False))
OPERA = (_SRC, _DST, _BYTES, _start("ns"))
HPCC = (_SRC, _DST, Column("priority"), Column("port"), _BYTES, _start("s"))
HPCC_WITH_STOP = (*HPCC, Column("stop"))
CONWEAVE = tuple(column for column in HPCC if column.name != "port")
EXTRACT = (Column("zero", required=False), _start("s"), _SRC, _DST, _BYTES)
PAIRS = (
    Column("id", "torpairid pairid", required=False),
    _SRC,
    _DST,
    Column("probability", "pdfnumbytes pdf prob share weight", units={"%": 1}),
)
SIZES = (
    _BYTES,
    Column(
        "cdf",
        "probability prob cumulative cumulativeprobability percentile percent %",
        units={"%": 1},
    ),
)
PFABRIC = (SIZES[0], Column("count"), SIZES[1])
FBFLOW = (
    Column("timestamp", "time ts"),
    Column("length", "packetlength bytes size"),
    Column("srcip", "sourceip anonymizedsrcip"),
    Column("dstip", "destip destinationip anonymizeddstip"),
    Column("srcport", "srcl4port sourceport", required=False),
    Column("dstport", "dstl4port destport destinationport", required=False),
    Column("protocol", "ipprotocol", required=False),
    Column("srchostprefix", required=False),
    Column("dsthostprefix", required=False),
    Column("srcrack", "sourcerack"),
    Column("dstrack", "destrack destinationrack"),
    Column("srcpod", "sourcepod"),
    Column("dstpod", "destpod destinationpod"),
    Column("intercluster"),
    Column("interdatacenter", "interdc"),
)

FOURTH_IS_UNCLEAR = (
    "without a header the fourth column fits the formats flows (seconds) and {}; "
    "add the header src,dst,bytes,start or set the format"
)
