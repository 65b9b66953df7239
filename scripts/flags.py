"""Regenerates src/deployment/data/ from the release tags of a clone of SGLang: python3 scripts/flags.py CLONE

It is Python so that Python's own parser reads the source. Nothing of SGLang is run, and no help text is kept.
"""
import ast
import json
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
DATA = HERE.parent / "src/deployment/data"
OLDEST = 300
SERVER = ["python/sglang/srt/server_args.py", "python/sglang/srt/arg_groups"]
ROUTER = ["rust/py_src", "sgl-router/py_src", "sgl-router/bindings", "sgl-model-gateway/bindings"]
UNKNOWN = object()


def git(*words):
    done = subprocess.run(["git", "-C", sys.argv[1], *words], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr.strip()}\nGive the path of a clone of SGLang, with its tags.")
    return done.stdout


def releases():
    """A release with no tag of its own is read at its last candidate, or else at its first patch."""
    found = {}
    for tag in git("tag").split():
        if match := re.fullmatch(r"v0\.(\d+)\.(\d+)(?:rc(\d+)|\.post(\d+))?", tag):
            minor, patch, rc, post = match.groups()
            rank = (1, -int(rc)) if rc else (2, int(post)) if post else (0, 0)
            found.setdefault(100 * int(minor) + int(patch), []).append((rank, tag))
    return {release: min(tags)[1] for release, tags in sorted(found.items()) if release >= OLDEST}


def nodes(tag, paths, wanted):
    files = [file for file in git("ls-tree", "-r", "--name-only", tag, *paths).split() if re.search(wanted, file)]
    return [ast.parse(git("show", f"{tag}:{file}")) for file in files]


def value(node, names):
    """What can be known without running the code."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) and isinstance(node.operand, ast.Constant):
        return -node.operand.value
    if isinstance(node, (ast.List, ast.Tuple)):
        items = [value(item, names) for item in node.elts]
        return UNKNOWN if UNKNOWN in items else items
    if isinstance(node, ast.JoinedStr):  # The router's names have an optional prefix.
        return "".join(part.value for part in node.values if isinstance(part, ast.Constant))
    return names.get(ast.unparse(node), UNKNOWN) if isinstance(node, (ast.Name, ast.Attribute)) else UNKNOWN


def read(modules):
    """The flags by name, and the defaults of the fields that the arguments line prints."""
    names, flags, fields = {}, {}, {}
    statements = [each for module in modules for each in module.body]
    for each in statements:
        if isinstance(each, ast.Assign):
            names[ast.unparse(each.targets[0])] = value(each.value, names)

    def options(call):
        return {word.arg: ast.unparse(word.value) if word.arg == "action" else value(word.value, names) for word in call.keywords}

    classes = [each for each in statements if isinstance(each, ast.ClassDef) and each.name == "ServerArgs"]
    for field in (each for owner in classes for each in owner.body if isinstance(each, ast.AnnAssign)):
        key, hint = field.target.id, field.annotation
        fields[key] = names[f"ServerArgs.{key}"] = value(field.value, names)
        if not re.match(r"(A|Annotated)\[", ast.unparse(hint)):
            continue
        kind, *notes = hint.slice.elts
        calls = [note for note in notes if isinstance(note, ast.Call) and ast.unparse(note.func) == "Arg"]
        given = options(calls[0]) if calls else {}
        if given.get("no_cli") or not (calls or any(not isinstance(note, ast.Call) for note in notes)):
            continue
        for part in ast.walk(kind):
            if isinstance(part, ast.Subscript) and ast.unparse(part.value) == "Literal":
                given.setdefault("choices", value(part.slice, names))
        if ast.unparse(kind) in ("bool", "Optional[bool]"):
            given.setdefault("action", "store_true")
        flags[given.get("cli_name") or "--" + key.replace("_", "-")] = {**given, "default": fields[key]}

    for call in (node for module in modules for node in ast.walk(module) if isinstance(node, ast.Call)):
        if isinstance(call.func, ast.Attribute) and call.func.attr == "add_argument":
            typed = [name for name in (value(each, names) for each in call.args) if str(name).startswith("--")]
            # Of several names, the field's is the one that the arguments line prints.
            typed.sort(key=lambda name: name[2:].replace("-", "_") not in fields)
            if typed:
                flags[typed[0]] = {**options(call), "aliases": typed[1:]}
    return flags, fields


def changes(history, option):
    """[release, value] wherever the value changed. Null where the source does not show it."""
    steps = []
    for release, given in history.items():
        now = given.get(option)
        now = None if now is UNKNOWN else now
        if now != (steps[-1][1] if steps else None):
            steps.append([release, now])
    return steps


def write(name, rows, brackets):
    (DATA / name).write_text(brackets[0] + "\n  " + ",\n  ".join(rows) + "\n" + brackets[1] + "\n")


def compact(data):
    return json.dumps(data, separators=(",", ":"))


def main():
    tags = releases()
    if not tags:
        sys.exit("The clone has no release tags. Run git fetch --tags in it.")
    server, router, printed = {}, {}, {}
    for release, tag in tags.items():
        flags, printed[release] = read(nodes(tag, SERVER, r"\.py$"))
        if "--model-path" not in flags:
            sys.exit(f"No flags were found at {tag}. Teach read() how that release declares them.")
        for table, found in ((server, flags), (router, read(nodes(tag, ROUTER, r"/(launch_router|router_args)\.py$"))[0])):
            for name, given in found.items():
                table.setdefault(name, {})[release] = given

    by_hand = json.loads((HERE / "flags-by-hand.json").read_text())
    newest, rows, values = max(tags), [], []
    for name, history in sorted({**router, **server}.items()):
        # A name that has become another flag's alias is still taken.
        taken = [*history, *(release for other in server.values() for release, given in other.items() if name in (given.get("aliases") or []))]
        last, row = history[max(history)], {"name": name}
        if re.search("store_(true|false|const)|StoreTrue|StoreConst|BooleanOptional|DeprecatedAction", last.get("action", "")):
            row["bare"] = True
        if min(taken) > OLDEST:
            row["since"] = min(taken)
        if max(taken) < newest:
            row["until"] = max(taken)
        if deprecated := [release for release, given in history.items() if "Deprecated" in given.get("action", "")]:
            use = last.get("new_flag")
            row["deprecated"] = {"since": deprecated[0], "use": use.replace("=", " ") if isinstance(use, str) else ""}
        if last.get("aliases") and "until" not in row:
            row["aliases"] = last["aliases"]
        if name not in server:
            row["router"] = True
        rows.append(compact({**row, **by_hand.get(name, {})}))
        steps = {key: found for key, option in (("choices", "choices"), ("defaults", "default")) if (found := changes(history, option))}
        if steps and name in server:
            values.append(f'"{name}":{compact(steps)}')
    write("flags.json", rows, "[]")
    write("values.json", values, "{}")

    # Only numbers and switches are sure to be kept from an arguments line.
    brought = {
        release: [key for key, default in printed[release].items() if key not in printed[before] and isinstance(default, (int, float))]
        for before, release in zip(tags, list(tags)[1:])
    }
    other = sorted({key for fields in printed.values() for key in fields if "--" + key.replace("_", "-") not in server})
    write("releases.json", [f'"newest":{newest}', f'"notFlags":{compact(other)}', f'"brought":{compact(brought)}'], "{}")


if len(sys.argv) != 2:
    sys.exit(__doc__)
main()
