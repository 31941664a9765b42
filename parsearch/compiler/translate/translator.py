"""Types and lowers one function at a time, leaving the optimising to the linker, which does it once."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numba import types
from numba.core import (
    cgutils,
    compiler,
    errors,
    funcdesc,
    imputils,
    interpreter,
    ir,
    lowering,
    typed_passes,
    untyped_passes,
)
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing import fold_arguments, signature

from parsearch.compiler.translate import lifting, standins
from parsearch.compiler.translate.cells import is_whole
from parsearch.compiler.translate.explain import explain, line_of, refusal
from parsearch.compiler.translate.lifting import Unsupported
from parsearch.compiler.translate.primitives import WrongType
from parsearch.compiler.translate.records import Record, Routine
from parsearch.compiler.translate.rewrite import Rewriter
from parsearch.errors import GameError


@dataclass
class Translated:
    symbol: str
    source: Callable[..., Any]
    argument_types: tuple[Any, ...]
    return_type: Any
    is_called: bool = False

    def call_with_status(self, context: Any, builder: Any, values: Any) -> tuple[Any, Any]:
        kind = context.call_conv.get_function_type(self.return_type, self.argument_types)
        function = cgutils.get_or_insert_function(builder.module, kind, self.symbol)
        return context.call_conv.call_function(  # type: ignore[no-any-return]
            builder, function, self.return_type, self.argument_types, values
        )

    def call(self, context: Any, builder: Any, values: Any) -> Any:
        status, result = self.call_with_status(context, builder, values)
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return imputils.fix_returning_optional(context, builder, signature(self.return_type), status, result)


class Modules:
    """Stands in for Numba's code library, and only collects."""

    def __init__(self) -> None:
        self.codegen = cpu_target.target_context.codegen()
        self.modules: list[Any] = []
        self.libraries: list[Any] = []
        self._reload_init: set[Any] = set()

    def create_ir_module(self, name: str) -> Any:
        return self.codegen._create_empty_module(name)

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(module)

    def add_linking_library(self, library: Any) -> None:
        if library is not self and library not in self.libraries:
            self.libraries.append(library)


class Translator:
    def __init__(self, game: type, unsigned_shifts: bool, engine_packages: tuple[str, ...] = ()) -> None:
        """Code in `engine_packages` calls the game's. Its shifts keep their sign, and it takes no blame."""
        self._engine = (standins.__name__, *engine_packages)
        self.library = Modules()
        self.tables: dict[str, lifting.Table] = {}
        self.functions: dict[Any, Translated] = {}
        self._game, self._unsigned_shifts = game, unsigned_shifts
        self._lifted: dict[int, tuple[Any, Any]] = {}
        self._keys: dict[Any, object] = {}

    def lift(self, value: Any) -> Any:
        if id(value) not in self._lifted:
            lifted = lifting.lift(self, value)
            self._lifted[id(value)] = value, lifted
            if isinstance(lifted, lifting.Table):
                self.tables[lifted.symbol] = lifted
        return self._lifted[id(value)][1]

    def key_for_calls(self, function: Callable[..., Any]) -> object:
        """The key under which Numba finds the code for a call to `function`."""
        if function not in self._keys:

            def call(context: Any, builder: Any, called: Any, values: Any) -> Any:
                return self.functions[function, called.args].call(context, builder, values)

            self._keys[function] = call
            cpu_target.target_context.insert_func_defn([(call, call, (types.VarArg(types.Any),))])
        return self._keys[function]

    def call_signature(self, routine: Routine, arguments: Any, named: Any) -> Any:
        parameters = _parameters(routine)
        kinds = fold_arguments(
            parameters,
            tuple(arguments),
            dict(named),
            lambda index, parameter, kind: _plain_type(kind),
            lambda index, parameter, default: _plain_type(
                cpu_target.typing_context.resolve_value_type(default)
            ),
            lambda index, parameter, kinds: types.StarArgTuple(kinds),
        )
        receiver = () if routine.receiver is None else (routine.receiver,)
        translated = self.function(routine.function, (*receiver, *kinds))
        translated.is_called = True
        return signature(translated.return_type, *kinds, recvr=routine.receiver).replace(pysig=parameters)

    def function(self, source: Any, argument_types: tuple[Any, ...]) -> Translated:
        if (source, argument_types) not in self.functions:
            symbol = f"{re.sub(r'[^A-Za-z0-9_.]', '_', source.__qualname__)}.{len(self.functions)}"
            translated = Translated(symbol, source, argument_types, _declared_return_type(source))
            self.functions[source, argument_types] = translated  # now, for calls to itself
            self._translate(translated, getattr(source, "untracked", source))
        return self.functions[source, argument_types]

    def _translate(self, translated: Translated, source: Any) -> None:
        flags = compiler.Flags()
        flags.nrt, flags.enable_pyobject = False, False
        contexts = cpu_target.typing_context, cpu_target.target_context
        state = compiler.Compiler(*contexts, self.library, translated.argument_types, None, flags, {}).state
        state.func_id = compiler.bytecode.FunctionIdentity.from_function(source)
        is_engines = source.__module__.startswith(self._engine)
        unsigned = self._unsigned_shifts and not is_engines
        rewriter = None
        try:
            with ConfigStack().enter(flags.copy()):
                untyped_passes.ExtractByteCode().run_pass(state)
                state.func_ir = _read_bytecode(state)
                _run(state, untyped_passes.FixupArgs, untyped_passes.IRProcessing)
                rewriter = Rewriter(self, state.func_ir, translated.argument_types, unsigned)
                rewriter.run()
                rewriter.place = None
                _run(state, *_TYPING_PASSES)
                _check_types(state, translated, rewriter, is_engines)
                translated.return_type = state.return_type
                self._lower(state, translated.symbol)
        except WrongType as error:
            method = inspect.unwrap(getattr(self._game, error.method))
            raise refusal(method, None, str(error)) from None
        except Unsupported as error:
            place = rewriter and rewriter.place
            raise refusal(source, place.line if place else None, str(error)) from None
        except GameError:
            raise
        except Exception as error:  # Numba raises errors of every kind
            if source.__module__ == standins.__name__:  # the caller's line is the one to blame
                name = source.__name__.strip("_")
                raise errors.TypingError(f"{name}() takes ints in one dimension here; write a loop") from None
            if is_engines:
                source = self._blamed_hook(source, error)
            raise refusal(source, line_of(error, source), explain(error)) from None

    def _blamed_hook(self, engine_function: Any, error: Any) -> Any:
        """The game's method whose result the engine could not use: the one on the line that failed."""
        line = "".join(error.loc.get_lines()[error.loc.line - 1 :][:1]) if getattr(error, "loc", None) else ""
        names = [name for name in re.findall(r"(\w+)\(", line) if hasattr(self._game, name)]
        return inspect.unwrap(getattr(self._game, names[-1])) if names else engine_function

    def _lower(self, state: Any, symbol: str) -> None:
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir,
            state.typemap,
            state.return_type,
            state.calltypes,
            mangler=lambda name, *_, **__: symbol + ".env" * ("NumbaEnv" in name),
            inline=False,
            noalias=False,
            abi_tags=(),
        )
        with state.targetctx.push_code_library(self.library):
            lowering.Lower(state.targetctx, self.library, description, state.func_ir, state.metadata).lower()


_TYPING_PASSES = (
    untyped_passes.IRProcessing,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
    typed_passes.IRLegalization,
)


def _run(state: Any, *passes: Any) -> None:
    manager = PassManager("parsearch")
    for step in passes:
        manager.add_pass(step)
    manager.finalize()
    manager.run(state)


class _KeepsTemporaries(interpreter.Interpreter):  # type: ignore[misc]
    def _remove_unused_temporaries(self) -> None:
        pass


def _read_bytecode(state: Any) -> Any:
    """Numba's tidying drops a temporary that `if x := ...` still needs; then read it again, untidied."""
    function_ir = interpreter.Interpreter(state.func_id).interpret(state.bc)
    statements = [statement for block in function_ir.blocks.values() for statement in block.body]
    defined = {statement.target.name for statement in statements if isinstance(statement, ir.Assign)}
    if all(used.name in defined or not used.is_temp for each in statements for used in each.list_vars()):
        return function_ir
    return _KeepsTemporaries(state.func_id).interpret(state.bc)


def _parameters(routine: Routine) -> inspect.Signature:
    """Without the receiver. None is keyword-only, as Numba would fill those from the wrong arguments."""
    parameters = [
        each.replace(kind=each.POSITIONAL_OR_KEYWORD) if each.kind == each.KEYWORD_ONLY else each
        for each in inspect.signature(routine.function).parameters.values()
    ]
    return inspect.Signature(parameters[routine.receiver is not None :], __validate_parameters__=False)


def _plain_type(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def _declared_return_type(function: Any) -> Any:
    """What a call is taken to return while the function itself is still being typed."""
    declared = function.__annotations__.get("return", int)
    return {"None": types.none, "bool": types.boolean}.get(
        getattr(declared, "__name__", str(declared)), types.int64
    )


def _check_types(state: Any, translated: Translated, rewriter: Rewriter, is_engines: bool) -> None:
    """Refuse what Numba would accept but run differently from Python."""
    if translated.is_called and types.unliteral(state.return_type) != translated.return_type:
        raise Unsupported("a recursive function must return an int, or be annotated -> bool or -> None")
    if isinstance(state.return_type, Record) and not is_engines:
        raise Unsupported("compiled code cannot return a board; clone() it in the method that uses it")
    for block in state.func_ir.blocks.values():
        for write in block.find_insts(ir.SetAttr):
            owner, kind = state.typemap[write.target.name], state.typemap[write.value.name]
            if not isinstance(owner, Record) or write.attr in owner.parts:
                continue
            rewriter.place, slot = write.loc, owner.slots.get(write.attr)
            if slot is None:
                raise Unsupported(f"{write.attr} is a constant; annotate it as a field, without Final")
            if slot.shape:
                raise Unsupported(f"the array {write.attr} cannot be replaced; write its cells one by one")
            if not is_whole(kind):
                raise Unsupported(f"{write.attr} holds an int, and this is {kind}; use // or int()")
