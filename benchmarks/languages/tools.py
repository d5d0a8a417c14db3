"""Running generated code in each tool. Each `in_` function gives results by model and function."""

import runpy
import subprocess
from pathlib import Path

import numpy as np

from symirt.api.registry import built_in_module
from symirt.codegen.driver import OTHER_LANGUAGES, compile_model, translate
from symirt.codegen.languages.standalone import in_ascii
from symirt.modules import run_generated
from symirt.symbolic.loading import read_files

from .points import DRAWS, POINTS, arguments, functions, points, variables


def write_code(built_in, folder):
    """Write these derivations' models, and the unusual ones. The result is their Python modules."""
    modules = {}
    [unusual] = read_files([Path(__file__).with_name("unusual.py")])
    for file in [*built_in, unusual]:
        for model in file.models:
            modules[model.name] = (
                run_generated(compile_model(model).source)
                if file is unusual
                else built_in_module(model.name)
            )
            for language in OTHER_LANGUAGES:
                for name, text in translate(model, file, language).items():
                    (folder / name).write_text(text, "utf-8")
    return modules


def _label(model, argument):
    """A name for an argument's values that every language allows."""
    return in_ascii(f"{model}_{argument}_at")


def run_r(script, folder):
    (folder / "script.R").write_text("options(warn = 2)\n" + script, "utf-8")
    done = subprocess.run(["Rscript", "script.R"], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def in_r(modules, folder):
    lines = []
    for model, module in modules.items():
        lines.append(f'source("{model}.R")')
        for name, values in points(module).items():
            np.asarray(values, float).tofile(folder / _label(model, name))
            read = f'readBin("{_label(model, name)}", "double", {values.size})'
            lines.append(f"{_label(model, name)} <- drop(matrix({read}, {POINTS}, byrow = TRUE))")
        for function in functions(module):
            given = ", ".join(_label(model, name) for name in arguments(module, function))
            call = f"{model}_{function}({given})"
            lines.append(f'writeBin(c(t(matrix({call}, {POINTS}))), "{model}.{function}.out")')
    run_r("\n".join(lines), folder)
    return {
        model: {f: np.fromfile(folder / f"{model}.{f}.out") for f in functions(module)}
        for model, module in modules.items()
    }


def jax_functions(model, folder):
    import jax

    jax.config.update("jax_enable_x64", True)
    return runpy.run_path(str(folder / f"{model}.py"))


def in_jax(modules, folder):
    """All under `jit`, and the gradients by `vmap` of `grad`."""
    return {model: _in_jax(jax_functions(model, folder), m) for model, m in modules.items()}


def _in_jax(code, module):
    import jax
    import jax.numpy as jnp

    def result(function, at):
        names = arguments(module, function)
        if function in code:
            found = code[function](*(at[name] for name in names))
            return jnp.stack(found, -1) if isinstance(found, tuple) else found
        by = [names.index(name) for name in variables(module)]
        gradient = jax.grad(code["icc" if function == "icc_gradient" else "log_likelihood"], by)
        return jnp.column_stack(jax.vmap(gradient)(*(at[name] for name in names)))

    return jax.jit(lambda at: {f: result(f, at) for f in functions(module)})(points(module))


def compiled(path):
    from cmdstanpy import CmdStanModel

    return CmdStanModel(stan_file=path)


def in_stan(modules, folder):
    """One program for all models. Every point's variables are its parameters, and its target is
    the sum of the log likelihoods, whose gradient thus holds that of each point. The `draws` are
    made at the first point.
    """

    blocks = {
        name: [] for name in ("functions", "data", "parameters", "model", "generated quantities")
    }
    data, values = {}, {}
    for model, module in modules.items():
        at = points(module)
        _declare(blocks, model, module, at)
        if _has_rng(model, folder):
            _declare_draws(blocks, model, module)
        for name, given in at.items():  # in the order of declaration, which the gradient has too
            (values if name in variables(module) else data)[_label(model, name)] = given
    text = "".join(f"{name} {{\n{chr(10).join(lines)}\n}}\n" for name, lines in blocks.items())
    (folder / "agreement.stan").write_text(text, "utf-8")
    program = compiled(folder / "agreement.stan")
    slopes = program.log_prob(values, data, sig_figs=18).iloc[0, 1:].to_numpy()
    fit = program.sample(
        data,
        chains=1,
        inits=values,
        iter_sampling=1,
        fixed_param=True,
        sig_figs=18,
        show_progress=False,
    )
    ends = np.cumsum([value.size for value in values.values()])
    slopes = dict(zip(values, np.split(slopes, ends[:-1]), strict=True))
    draws = {
        model: {"draws": fit.stan_variable(f"{model}_draws").ravel()}
        for model in modules
        if _has_rng(model, folder)
    }
    return {
        model: {f: fit.stan_variable(f"{model}_{f}_is") for f in _in_stan(module)}
        | draws.get(model, {})
        | {
            "gradient": np.column_stack(
                [slopes[_label(model, name)].reshape(POINTS, -1) for name in variables(module)]
            )
        }
        for model, module in modules.items()
    }


def _in_stan(module):
    return [f for f in ("icc", "probabilities", "log_likelihood") if hasattr(module, f)]


def _has_rng(model, folder):
    return f"{model}_rng(" in (folder / f"{model}.stanfunctions").read_text("utf-8")


def _declare_draws(blocks, model, module):
    first = ", ".join(f"{_label(model, name)}[1]" for name in arguments(module, "icc"))
    blocks["generated quantities"] += [
        f"vector[{DRAWS}] {model}_draws;",
        f"for (n in 1:{DRAWS}) {model}_draws[n] = {model}_rng({first});",
    ]


def _declare(blocks, model, module, at):
    blocks["functions"].append(f"#include {model}.stanfunctions")
    for name, value in at.items():
        kind = f"vector[{value.shape[1]}]" if value.ndim == 2 else "real"
        kind = "int" if value.dtype.kind == "i" else kind
        block = "parameters" if name in variables(module) else "data"
        blocks[block].append(f"array[{POINTS}] {kind} {_label(model, name)};")
    each = f"for (n in 1:{POINTS})"
    for function in _in_stan(module):
        given = ", ".join(f"{_label(model, name)}[n]" for name in arguments(module, function))
        call, kind = f"{model}_{function}({given})", "real"
        if function == "log_likelihood":
            law = "lpmf" if at["x"].dtype.kind == "i" else "lpdf"
            call = f"{model}_{law}({given.replace(',', ' |', 1)})"
            blocks["model"].append(f"{each} target += {call};")
        elif function == "probabilities":
            shape = module.probabilities(*(at[name] for name in arguments(module, function))).shape
            kind = f"vector[{shape[1]}]"
        result = f"{model}_{function}_is"
        blocks["generated quantities"].append(
            f"array[{POINTS}] {kind} {result};\n{each} {result}[n] = {call};"
        )
