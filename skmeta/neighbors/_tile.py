"""An int8 matrix product in x86's VNNI or AVX2 instructions, which numba cannot reach unaided.

One call multiplies ``TILE_QUERIES`` queries by a panel of ``PANEL_ROWS`` vectors, with every
sum held in a register. The panel is laid out as (width / 4, PANEL_ROWS, 4).

Both instruction sets take one operand unsigned, so the panel holds its codes plus ``MAX_CODE``.
A query's sums start from a shift that cancels this.

VNNI adds four products to a 32-bit sum. AVX2 adds two each to two 16-bit sums, which are widened
after every ``RUN`` dimensions. Those sums may wrap around on the way, and are right if they end in
range. By Cauchy-Schwarz they do, as long as the codes that go into each have a length of at most
``MAX_RUN_LENGTH`` in both vectors.
"""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

import llvmlite.binding
import numba
from llvmlite import ir
from numba.core import cgutils, types

from skmeta._utils.compiled import intrinsic


def _target_features() -> set[str]:
    """Return the instruction sets that numba compiles for."""
    if numba.config.DISABLE_JIT or not numba.config.ENABLE_AVX:
        return set()
    if numba.config.CPU_FEATURES is not None:
        return set(numba.config.CPU_FEATURES.split(","))
    try:
        return set(llvmlite.binding.get_host_cpu_features().flatten().split(","))
    except RuntimeError:
        return set()


_FEATURES = _target_features()
HAS_VNNI = bool(_FEATURES & {"+avx512vnni", "+avxvnni"})
HAS_INT8 = HAS_VNNI or "+avx2" in _FEATURES
# AVX-512 has 32 registers of 16 sums, and AVX2 has 16 registers of 8.
_LANES, _REGISTERS = (16, 4) if "+avx512vnni" in _FEATURES else (8, 2)
PANEL_ROWS = _LANES * _REGISTERS
TILE_QUERIES = 6
# AVX2's sum of two products saturates, so 2 * (2 * 90) * 90 must fit in 16 bits.
MAX_CODE = 127 if HAS_VNNI else 90
RUN = 64
MAX_RUN_LENGTH = 181

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_SUMS, _FLOATS = ir.VectorType(_INT32, _LANES), ir.VectorType(ir.FloatType(), _LANES)
_HALVES, _BYTES = ir.VectorType(ir.IntType(16), 16), ir.VectorType(ir.IntType(8), 32)


class _Emitter:
    """Shorthand for the LLVM instructions that the tile needs."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def address(self, base: Any, offset: Any, kind: Any) -> Any:
        offset = _INT64(offset) if isinstance(offset, int) else offset
        return self.builder.bitcast(self.builder.gep(base, [offset]), kind.as_pointer())

    def load(self, base: Any, offset: Any, kind: Any) -> Any:
        return self.builder.load(self.address(base, offset, kind), align=1)

    def broadcast(self, base: Any, offset: Any, kind: Any) -> Any:
        value = self.load(base, offset, kind.element)
        first = self.builder.insert_element(kind(ir.Undefined), value, _INT32(0))
        return self.builder.shuffle_vector(first, first, _SUMS(None))

    def row(self, base: Any, row: Any, length: Any) -> Any:
        return self.builder.gep(base, [self.builder.mul(row, length)])

    def call(self, name: str, result: Any, *operands: Any) -> Any:
        kind = ir.FunctionType(result, [operand.type for operand in operands])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, operands)


def _emit_steps(
    emit: _Emitter,
    panel: Any,
    queries: list[Any],
    shifts: list[Any],
    span: tuple[Any, Any],
    multiply_add: Callable[[Any, Any, Any], Any],
) -> list[list[Any]]:
    """Return each query's shift plus its products with the panel, over a span of dimensions."""
    builder = emit.builder
    sums = [[cgutils.alloca_once(builder, _SUMS) for _ in range(_REGISTERS)] for _ in queries]
    for shift, query_sums in zip(shifts, sums, strict=True):
        for total in query_sums:
            builder.store(shift, total)
    with cgutils.for_range_slice(builder, *span, _INT64(4)) as (dimension, _):
        step = emit.row(panel, dimension, _INT64(PANEL_ROWS))
        columns = [emit.load(step, 4 * _LANES * at, _SUMS) for at in range(_REGISTERS)]
        for query, query_sums in zip(queries, sums, strict=True):
            four_codes = emit.broadcast(query, dimension, _SUMS)
            for column, total in zip(columns, query_sums, strict=True):
                builder.store(multiply_add(builder.load(total), column, four_codes), total)
    return [[builder.load(total) for total in query_sums] for query_sums in sums]


def _sums_by_vnni(
    emit: _Emitter, panel: Any, queries: list[Any], shifts: list[Any], width: Any
) -> list[list[Any]]:
    multiply_add = partial(emit.call, f"llvm.x86.avx512.vpdpbusd.{32 * _LANES}", _SUMS)
    starts = [emit.broadcast(shift, 0, _SUMS) for shift in shifts]
    return _emit_steps(emit, panel, queries, starts, (_INT64(0), width), multiply_add)


def _sums_by_avx2(
    emit: _Emitter, panel: Any, queries: list[Any], shifts: list[Any], width: Any
) -> list[list[Any]]:
    builder = emit.builder

    def multiply_add(total: Any, column: Any, four_codes: Any) -> Any:
        operands = (builder.bitcast(codes, _BYTES) for codes in (column, four_codes))
        pairs = emit.call("llvm.x86.avx2.pmadd.ub.sw", _HALVES, *operands)
        return builder.bitcast(builder.add(builder.bitcast(total, _HALVES), pairs), _SUMS)

    def widen(halves: Any) -> Any:
        ones = _HALVES([1] * _HALVES.count)
        return emit.call("llvm.x86.avx2.pmadd.wd", _SUMS, builder.bitcast(halves, _HALVES), ones)

    sums = [
        [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in range(_REGISTERS)]
        for _ in queries
    ]
    with cgutils.for_range_slice(builder, _INT64(0), width, _INT64(RUN)) as (start, run):
        stop = builder.add(start, _INT64(RUN))
        stop = builder.select(builder.icmp_signed("<", stop, width), stop, width)
        starts = [emit.broadcast(shift, run, _SUMS) for shift in shifts]
        parts = _emit_steps(emit, panel, queries, starts, (start, stop), multiply_add)
        for total, part in zip(chain(*sums), chain(*parts), strict=True):
            builder.store(builder.add(builder.load(total), widen(part)), total)
    return [[builder.load(total) for total in query_sums] for query_sums in sums]


def _emit_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    emit = _Emitter(builder)
    panel_number, first, *arrays = arguments
    panels, panel_terms, codes, shifts, query_terms, floors, tile_queries, uppers, masks = (
        context.make_array(kind)(context, builder, array)
        for kind, array in zip(signature.args[2:], arrays, strict=True)
    )
    width = builder.extract_value(codes.shape, 1)
    panel = emit.row(panels.data, panel_number, builder.mul(width, _INT64(PANEL_ROWS)))
    terms = emit.row(panel_terms.data, panel_number, _INT64(3 * PANEL_ROWS))
    numbers = [
        emit.load(builder.gep(tile_queries.data, [first]), at, _INT64) for at in range(TILE_QUERIES)
    ]
    n_runs = builder.extract_value(shifts.shape, 1)
    sums = (_sums_by_vnni if HAS_VNNI else _sums_by_avx2)(
        emit,
        panel,
        [emit.row(codes.data, number, width) for number in numbers],
        [emit.row(shifts.data, number, n_runs) for number in numbers],
        width,
    )

    reaching = _INT64(0)
    for at, number in enumerate(numbers):
        own_terms = emit.row(query_terms.data, number, _INT64(3))
        factors = [emit.broadcast(own_terms, term, _FLOATS) for term in range(3)]
        floor = emit.broadcast(floors.data, number, _FLOATS)
        mask = _INT64(0)
        for register, total in enumerate(sums[at]):
            lane = register * _LANES
            scale, by_length, by_error = (
                builder.fmul(
                    factor, emit.load(terms, term * PANEL_ROWS + lane, _FLOATS), flags=["contract"]
                )
                for term, factor in enumerate(factors)
            )
            upper = builder.fmul(builder.sitofp(total, _FLOATS), scale, flags=["contract"])
            for error in (by_length, by_error):
                upper = builder.fadd(upper, error, flags=["contract"])
            builder.store(
                upper, emit.address(uppers.data, at * PANEL_ROWS + lane, _FLOATS), align=1
            )
            reached = builder.bitcast(builder.fcmp_ordered(">=", upper, floor), ir.IntType(_LANES))
            mask = builder.or_(mask, builder.shl(builder.zext(reached, _INT64), _INT64(lane)))
        builder.store(mask, emit.address(masks.data, at, _INT64))
        has_any = builder.zext(builder.icmp_unsigned("!=", mask, _INT64(0)), _INT64)
        reaching = builder.or_(reaching, builder.shl(has_any, _INT64(at)))
    return reaching


@intrinsic
def score_tile(
    typing_context: Any,
    panel: Any,
    first: Any,
    panels: Any,
    panel_terms: Any,
    codes: Any,
    shifts: Any,
    query_terms: Any,
    floors: Any,
    tile_queries: Any,
    uppers: Any,
    masks: Any,
) -> Any:
    """Bound from above the scores of ``tile_queries[first:][:TILE_QUERIES]`` against one panel.

    With q and p the three terms of a query and of a vector, the bound that goes to ``uppers`` is
    ``sum * q[0] * p[0] + q[1] * p[1] + q[2] * p[2]``. Each query's bit mask of the
    bounds that reach its floor goes to ``masks``; the result has a bit for each mask that is not 0.
    """
    arrays = panels, panel_terms, codes, shifts, query_terms, floors, tile_queries, uppers, masks
    return types.int64(types.int64, types.int64, *arrays), _emit_tile
