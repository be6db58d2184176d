"""Every place where the adapter attaches to PyTorch, and what is lost if it cannot.

Hooks on one target nest in the order of their rows, the first innermost.
"""

from typing import Literal, NamedTuple


class Loss(NamedTuple):
    """What goes with a hook. The sets name parts of a compile, as in `coverage`."""

    what: str
    # Where one of these took place, claims are missing, and the graph is at best `unknown`.
    incomplete: frozenset[str] = frozenset()
    # Where one of these took place, facts are missing too, and no verdict could be trusted.
    unchecked: frozenset[str] = frozenset()
    # The kinds of claim that would be wrong without the hook, and are left out.
    kinds: tuple[str, ...] = ()

    @property
    def bears_on_verdicts(self) -> bool:
        return bool(self.incomplete or self.unchecked)


class Hook(NamedTuple):
    target: str  # `module:attribute`; `a|b` is whichever name this PyTorch has
    # The leading parameters, which the handler gets, then `*` and those that go by keyword.
    # `self` and `_` stand for any name, and `?` follows one that may be absent.
    parameters: str
    handler: str  # `module.function`, under `hooks`
    loss: Loss
    fires: str = ""  # the part of a compile that cannot take place without a call
    optional: bool = False  # some versions of PyTorch have no such thing
    extra: tuple[str, ...] = ()  # for the handler, after the parameters
    # The targets with tens of thousands of calls have wrappers of their own. The handler of an
    # operation on two SymNodes returns True to hear no more of the same one.
    busy: Literal["operation", "decision"] | None = None

    @property
    def module(self) -> str:
        return self.target.partition(":")[0]

    @property
    def name(self) -> str:
        return self.target.replace(":", ".")


def _loss(what: str, incomplete: str = "", unchecked: str = "", *kinds: str) -> Loss:
    return Loss(what, frozenset(incomplete.split()), frozenset(unchecked.split()), kinds)


FRAMES = _loss("the graphs of torch.compile", unchecked="dynamo")
_GUARDS = _loss("the text of shape guards", unchecked="dynamo")
_FILTERED = _loss("the guards that a filter drops", unchecked="filter")
_BACKEND_CALL = _loss("what is handed to the backend", "dynamo", "data")
_PROGRAM = _loss("the program's own arithmetic and branches", "dynamo")
_LAYOUT = _loss("the strides and offsets that the program reads", "dynamo")
_ARITHMETIC = _loss("arithmetic on symbolic sizes", "symbols")
_DECISIONS = _loss("decisions about symbolic sizes", "symbols")
_CHECKS = _loss("run-time checks", "symbols", "data")
_DATA = _loss("what is known of data-dependent sizes", unchecked="data")
_BRANCHES = _loss("which branch of torch.cond a check is in", "data")
_BACKENDS = _loss("which stages a backend runs", "aot inductor")
_OVERLAPS = _loss("the offsets of inputs that overlap", "overlap")
_INDUCTOR = _loss("Inductor's lowering", "inductor", "data")
_REWRITES = _loss("Inductor's rewrites of sizes and indices", "inductor")
_PRINTED_KINDS = ("printed C++", "printed Python", "printed Triton")
_PRINTED = _loss("the text of generated indices", "inductor", "", *_PRINTED_KINDS)
_CODE = _loss("the generated code", "inductor")
_WIDTH = _loss("the choice of 32-bit indices", "simd")
_CACHE_HITS = _loss("the steps of a compile that is taken from a cache", "cached")
_BACKWARD = _loss("backward graphs that are compiled late, which count as unchecked")
_SPECIALIZED = _loss("the graphs of specialize_on, which count as unchecked")
_SPECIALIZED_INPUTS = _loss("the inputs of a graph of specialize_on", unchecked="specialized")
_EXPORTS = _loss("the graphs of torch.export", unchecked="export")
_EXPORT_ENTRY = _loss("one of the ways into torch.export")
_OTHER_WAYS = _loss("one of the ways into the compiler")
_LOOPS = _loss("whether the hooks on Inductor's loops fire")
_CACHE_UPKEEP = _loss("keeping steps in PyTorch's caches")
_SKIPPED_GUARDS = _loss("whether skip_guard_eval_unsafe is used")
_COMPARISON = _loss("the comparison with eager")
_RECOMPILES = _loss("the causes of recompiles")
_FAILURES = _loss("notes on failed compiles")
_FALLBACK = _loss("falling back to eager, in place of which a refuted graph raises")

_SHAPES = "torch.fx.experimental.symbolic_shapes:ShapeEnv."
_NODE = "torch.fx.experimental.sym_node:SymNode."
_OUTPUT = "torch._dynamo.output_graph:OutputGraph."
_MANAGER = "torch._dynamo.guards:CheckFunctionManager."
_CONVERT = "torch._dynamo.convert_frame:"
_VARIABLES = "torch._dynamo.variables.tensor:"
_AOT_COMPILE = "torch._dynamo.aot_compile:"
_AOT = "torch._functorch.aot_autograd:"
_AOT_CACHE = "torch._functorch._aot_autograd.autograd_cache:"
_LATE = "torch._functorch._aot_autograd.runtime_wrappers:track_graph_compiling"
_COMPILE_FX = "torch._inductor.compile_fx:"
_CODECACHE = "torch._inductor.codecache:"
_SIZEVARS = "torch._inductor.sizevars:SizeVarAllocator."
_PACKAGE = "torch._inductor.package.package:"
_SYMPY = "torch.utils._sympy."

# SymNode's operations, by their parameters.
_OPERATIONS = {
    "self": "pos neg abs ceil floor trunc is_integer sym_float sym_not sym_sqrt sym_log2 sym_sin "
    "sym_cos sym_tan sym_sinh sym_cosh sym_tanh sym_asin sym_acos sym_atan",
    "self other": "add sub mul mod int_floordiv int_truediv float_truediv float_pow pow_by_natural "
    "lshift rshift and_ or_ xor bitwise_and bitwise_or bitwise_xor eq ne lt le gt ge sym_min "
    "sym_max",
    "self ndigits": "round",
    "self then_node else_node": "sym_ite",
}
_NEWER_OPERATIONS = ("xor", "bitwise_xor")
OPERATIONS = {name: given for given, names in _OPERATIONS.items() for name in names.split()}

# fmt: off
HOOKS = (
    # Sizes
    *(Hook(f"{_NODE}_{name}", parameters, "arithmetic.record_operation", _ARITHMETIC,
           optional=name in _NEWER_OPERATIONS, extra=(name.rstrip("_"),),
           fires="tensors" if name == "mul" else "",
           busy="operation" if parameters == "self other" else None)
      for name, parameters in OPERATIONS.items()),
    Hook(_NODE + "sym_sum", "self args", "arithmetic.record_sum", _ARITHMETIC),
    Hook("torch:SymInt.__round__", "self ndigits", "arithmetic.record_round", _ARITHMETIC),
    Hook(_SHAPES + "evaluate_expr", "self orig_expr _ _ size_oblivious?",
         "decisions.record_decision", _DECISIONS, fires="guards", busy="decision"),
    Hook(_SHAPES + "_maybe_evaluate_static",
         "self expr * compute_hint size_oblivious? axioms var_to_range",
         "decisions.record_static", _DECISIONS, fires="guards"),
    Hook(_SHAPES + "_set_replacement", "self a tgt msg", "decisions.record_replacement", _CHECKS),
    Hook(_SHAPES + "guard_or_defer_runtime_assert", "self orig_expr", "decisions.around_check",
         _CHECKS, fires="checks"),
    Hook(_SHAPES + "constrain_symbol_range", "self s compiler_min compiler_max",
         "decisions.record_range", _DATA),
    Hook(_SHAPES + "create_unbacked_symbool", "self", "decisions.record_new_bool", _DATA),
    Hook(_SHAPES + "produce_guards_verbose", "self * langs", "decisions.note_guard_code", _GUARDS,
         fires="dynamo"),

    # Dynamo
    Hook(_OUTPUT + "__init__", "self", "dynamo.start_trace", FRAMES),
    Hook("torch._dynamo.utils:run_node", "_ node args kwargs", "dynamo.around_node", _PROGRAM,
         fires="operators"),
    Hook(_VARIABLES + "SymNodeVariable.evaluate_expr", "", "dynamo.around_branch", _PROGRAM),
    Hook(_VARIABLES + "TensorVariable.call_method", "self _ name", "dynamo.note_layout_read",
         _LAYOUT),
    Hook(_OUTPUT + "subtracer", "self source_target", "branches.within_subgraph", _BRANCHES),
    Hook("torch.fx.passes.runtime_assert:insert_deferred_runtime_asserts", "_ shape_env",
         "branches.around_assert_insertion", _BRANCHES),
    Hook(_OUTPUT + "call_user_compiler", "self gm", "dynamo.around_backend", _BACKEND_CALL,
         fires="backend"),
    Hook(_OUTPUT + "call_user_compiler", "self gm example_inputs", "comparison.around_backend",
         _COMPARISON),
    Hook(_MANAGER + "build_guards", "self", "dynamo.keep_guard_tree", _FILTERED),
    Hook(_MANAGER + "__init__", "self f_code output_graph * guard_filter_fn",
         "dynamo.around_guards", FRAMES),
    Hook("torch._dynamo.eval_frame:_set_stance", "", "dynamo.note_stance", _SKIPPED_GUARDS),

    # AOTAutograd and Inductor
    Hook(_AOT + "aot_module_simplified", "mod", "backends.around_autograd", _BACKENDS),
    Hook(_AOT + "create_aot_state|create_aot_dispatcher_function", "_",
         "backends.around_autograd", _BACKENDS),
    Hook("torch._functorch._aot_autograd.runtime_wrappers:merge_view_inputs", "",
         "backends.note_merged_inputs", _OVERLAPS),
    Hook(_COMPILE_FX + "compile_fx", "model_", "backends.around_compile_fx", _BACKENDS),
    Hook(_COMPILE_FX + "_compile_fx_inner", "gm", "backends.around_inductor", _BACKENDS),
    Hook(_COMPILE_FX + "fx_codegen_and_compile", "* is_backward", "inductor.around_compile",
         _INDUCTOR, fires="lowering"),
    Hook("torch._inductor.graph:GraphLowering.run", "self", "inductor.around_lowering", _INDUCTOR,
         fires="lowering"),
    Hook("torch._inductor.scheduler:Scheduler.codegen", "self", "inductor.note_loops", _LOOPS),
    Hook("torch._inductor.ir:AssertScalar.codegen", "", "inductor.around_assert", _DATA),
    Hook(_SIZEVARS + "simplify", "self expr", "inductor.record_simplification", _REWRITES,
         fires="loops"),
    Hook(_SIZEVARS + "statically_known_multiple_of", "self numerator denominator",
         "inductor.record_multiple", _REWRITES),
    Hook(_SIZEVARS + "_simplify_with_ranges", "self expr var_ranges", "loops.record_index",
         _REWRITES, fires="loops"),
    Hook(_SIZEVARS + "_simplify_loops_impl", "self index_vars sizes index_formulas",
         "loops.record_merge", _REWRITES, fires="loops"),
    *(Hook(f"{_SYMPY}functions:{name}.__new__", "self _ _ _", "inductor.record_division",
           _REWRITES, extra=(name,))
      for name in ("FloorDiv", "ModularIndexing", "Mod", "PythonMod")),
    Hook(_SYMPY + "value_ranges:bound_sympy", "expr ranges", "inductor.record_bounds", _REWRITES),
    Hook("torch._inductor.codegen.simd:SIMDScheduling.can_use_32bit_indexing", "numel buffers",
         "inductor.record_index_width", _WIDTH),
    Hook("torch._inductor.scheduler:SchedulerNode.codegen", "self index_vars",
         "printed_code.around_loop_body", _PRINTED, fires="loops"),
    Hook("torch._inductor.loop_body:LoopBodyBlock.__call__", "self", "printed_code.around_block",
         _PRINTED, fires="loops"),
    Hook("torch._inductor.codegen.common:KernelArgs.size", "self",
         "printed_code.note_kernel_sizes", _PRINTED),
    Hook("torch._inductor.index_propagation:SymPyOps.mod", "x", "printed_code.note_fmod", _PRINTED),
    Hook("torch._inductor.graph:GraphLowering.compile_to_module", "self",
         "generated_code.record_module", _CODE),
    Hook(_CODECACHE + "AotCodeCompiler.compile", "self graph wrapper_code kernel_code",
         "generated_code.around_package", _CODE),
    # Inductor holds its printers' `doprint` as bound methods, which call these through `super()`.
    *(Hook(f"{_SYMPY}printers:{name}.doprint", "self expr", "printed_code.around_print", _PRINTED)
      for name in ("CppPrinter", "PythonPrinter")),

    # Caches
    Hook(_CODECACHE + "GuardedCache.iterate_over_candidates", "", "caches.only_recorded_entries",
         _CACHE_UPKEEP),
    Hook(_CODECACHE + "FxGraphCache._lookup_graph", "key example_inputs",
         "caches.after_graph_lookup", _CACHE_HITS, fires="graph-hit"),
    Hook(_CODECACHE + "FxGraphCache._save_graph", "key compiled_graph", "caches.before_save",
         _CACHE_UPKEEP),
    Hook(_AOT_CACHE + "AOTAutogradCache._lookup", "key _ _ args", "caches.after_autograd_lookup",
         _CACHE_UPKEEP),
    Hook(_AOT_CACHE + "AOTAutogradCache.save", "key entry", "caches.before_save", _CACHE_UPKEEP),
    Hook(_AOT_CACHE + "GenericAOTAutogradResult|GenericAOTAutogradCacheEntry.wrap_post_compile",
         "self args", "caches.around_autograd_load", _CACHE_HITS, fires="autograd-hit"),

    # Graphs that are compiled after their guards are built
    Hook(_LATE, "", "backward.within_compile", _BACKWARD),
    Hook(_SHAPES + "patch_source_specialization", "self source check_fn",
         "specializations.within_specialization", _SPECIALIZED),
    Hook(_OUTPUT + "call_user_compiler", "self gm", "specializations.around_specialized_backend",
         _SPECIALIZED),
    Hook(_AOT + "create_aot_state|create_aot_dispatcher_function", "* fake_flat_args",
         "specializations.note_fake_inputs", _SPECIALIZED_INPUTS),
    Hook(_AOT_CACHE + "AOTAutogradCache._lookup", "* args", "specializations.note_fake_inputs",
         _SPECIALIZED_INPUTS),

    # Exports and packages
    Hook(_SHAPES + "__init__", "self", "export.start_trace", _EXPORTS),
    *(Hook(target, "mod * strict", "export.around_export", _EXPORT_ENTRY)
      for target in ("torch.export._trace:_export", "torch.export._trace:_export_for_training",
                     "torch.export:export")),
    Hook("torch._dynamo.eval_frame:export", "f", "export.around_dynamo_export", _OTHER_WAYS),
    Hook(_COMPILE_FX + "compile_fx_aot", "model_ example_inputs_",
         "packages.around_compile", _OTHER_WAYS),
    Hook(_PACKAGE + "package_aoti", "archive_file", "packages.note_package", _OTHER_WAYS),
    Hook(_PACKAGE + "load_package", "path", "packages.around_package_load", _OTHER_WAYS),
    Hook(_AOT_COMPILE + "aot_compile_fullgraph", "", "packages.around_aot_compile", _OTHER_WAYS,
         optional=True),
    Hook(_AOT_COMPILE + "AOTCompiledFunction.serialize", "", "packages.note_function", _OTHER_WAYS,
         optional=True),
    Hook(_AOT_COMPILE + "AOTCompiledFunction.deserialize", "self data",
         "packages.around_function_load", _OTHER_WAYS, optional=True),

    # Ways in that are only counted
    Hook(_CONVERT + "_compile", "code", "uncheckable.around_frame", _OTHER_WAYS),
    Hook(_CONVERT + "fullgraph_capture", "", "uncheckable.around_capture", _OTHER_WAYS,
         optional=True),
    Hook("torch._dynamo.package:CompilePackage.install", "self",
         "uncheckable.around_precompile_hit", _OTHER_WAYS),
    *(Hook(target, "", "uncheckable.around_call", _OTHER_WAYS, optional=True, extra=(reason,))
      for target, reason in {
          "torch.export.exported_program:ExportedProgram.run_decompositions":
              "the retrace of run_decompositions is not recorded",
          "torch._inductor.standalone_compile:CompiledArtifact.load":
              "it was loaded from a compiled artifact",
          "torch._precompile:_PrecompileApi.__call__":
              "torch.compiler.precompile is not recorded",
          "torch._precompile:_PrecompileApi.load":
              "it was loaded from the output of torch.compiler.precompile",
      }.items()),

    # Recompiles
    Hook(_CONVERT + "_compile", "* locals cache_entries_for_reasons? cache_entry?",
         "recompiles.around_compile", _RECOMPILES),
    Hook(_CONVERT + "exceeds_recompile_limit", "", "recompiles.note_refusal", _RECOMPILES),
    Hook("torch._guards:GuardsSet.add", "self guard", "recompiles.note_stack", _RECOMPILES),
    Hook(_OUTPUT + "call_user_compiler", "self gm", "recompiles.take_fingerprint", _RECOMPILES),
    Hook(_MANAGER + "__init__", "self f_code output_graph", "recompiles.around_guards",
         _RECOMPILES),
    Hook(_CODECACHE + "FxGraphCache._lookup_graph", "key", "recompiles.note_lookup", _RECOMPILES,
         extra=("fx_graph",)),
    Hook(_AOT_CACHE + "AOTAutogradCache._lookup", "key", "recompiles.note_lookup", _RECOMPILES,
         extra=("aot_autograd",)),

    # Failed compiles
    Hook(_CONVERT + "CatchErrorsWrapper.__call__", "", "failures.around_frame", _FAILURES),
    Hook(_CONVERT + "ConvertFrameAssert.__call__", "", "failures.around_conversion", _FAILURES),
    Hook(_OUTPUT + "__init__", "self", "failures.note_start", _FAILURES),
    Hook("torch._dynamo.symbolic_convert:InstructionTranslator.run", "self",
         "failures.around_tracing", _FAILURES),
    Hook("torch._dynamo.utils:run_node", "tracer node args kwargs", "failures.around_node",
         _FAILURES),
    Hook(_OUTPUT + "call_user_compiler", "self gm", "failures.around_backend", _FAILURES),
    Hook(_SHAPES + "_log_guard", "self _ g", "failures.note_new_guard", _FAILURES),
    Hook(_SHAPES + "produce_guards_verbose", "self * equalities_inputs", "failures.before_guards",
         _FAILURES),
    Hook(_LATE, "", "failures.within_backward", _FAILURES),

    # Outside the notes, which may be the first to meet a refutation
    Hook(_CONVERT + "ConvertFrameAssert.__call__", "self frame * frame_state",
         "fallback.around_conversion", _FALLBACK),
)
# fmt: on
