import ast
import asyncio
import email
from pathlib import Path

import pytest

from ctxdu.pruning.code import Detail
from ctxdu.pruning.files import parsed_code
from ctxdu.text.names import code_named_in
from support import recount, write

BODY = "hidden_detail(1, 2, 3)"
SAMPLES = {
    "a.py": (
        f'import os\nLIMIT = 5\n@cached(\n  9)\nasync def load(\n    a: int,\n) -> str:\n    """DOC"""\n    {BODY}\n'
        f"class Box(Base):\n    size: int\n    def open(self): {BODY}\n",
        [
            "import os",
            "LIMIT = 5",
            "@cached(\n  9)\nasync def load(\n    a: int,\n) -> str: ...",
            "size: int",
            "def open(self): ...",
        ],
    ),
    "a.js": (
        f"export const LIMIT = 5;\n/** DOC */\nexport function load(\n  a,\n) {{ {BODY} }}\n"
        f"class Box {{ open() {{ {BODY} }} }}\nconst go = async (x) => {{ {BODY} }};\n",
        [
            "export const LIMIT = 5;",
            "export function load(\n  a,\n) { ... }",
            "open() { ... }",
            "const go = async (x) => { ... };",
        ],
    ),
    "a.ts": (
        f"export interface P {{ id: string }}\nexport type K = 'a' | 'b';\n// DOC\n@Injectable()\n"
        f"export class Box<T> {{ @Get() open(\n a: T,\n): P {{ {BODY} }} }}\n",
        [
            "export interface P { id: string }",
            "export type K = 'a' | 'b';",
            "@Injectable()",
            "@Get() open(\n a: T,\n): P { ... }",
        ],
    ),
    "a.tsx": (
        f"// DOC\nexport const Card: FC<P> = ({{ id }}) => (\n  <div className='a long name for a class'>{{{BODY}}}</div>\n);\n",
        ["export const Card: FC<P> = ({ id }) => ..."],
    ),
    "a.go": (
        f"package a\nconst Limit = 5\ntype Box struct {{ Size int }}\n// DOC\nfunc (b *Box) Open(\n\ta int,\n) error {{ {BODY} }}\n",
        [
            "const Limit = 5",
            "type Box struct { Size int }",
            "func (b *Box) Open(\n\ta int,\n) error { ... }",
        ],
    ),
    "a.rs": (
        f"pub const LIMIT: u8 = 5;\n#[derive(Debug)]\npub struct Box {{ size: u8 }}\n"
        f"impl Box {{\n  /// DOC\n  pub fn open<T>(\n a: T,\n) -> u8 where T: Copy {{ {BODY} }}\n}}\n",
        [
            "pub const LIMIT: u8 = 5;",
            "#[derive(Debug)]\npub struct Box { size: u8 }",
            "pub fn open<T>(\n a: T,\n) -> u8 where T: Copy { ... }",
        ],
    ),
    "A.java": (
        f"public class A {{\n public static final int LIMIT = 5;\n A() {{ {BODY}; }}\n"
        f" /** DOC */\n @Override\n public int open(\n int a) throws E {{ {BODY}; }}\n}}\n",
        [
            "static final int LIMIT = 5;",
            "A() { ... }",
            "@Override\n public int open(\n int a) throws E { ... }",
        ],
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_an_outline_keeps_signatures_decorators_types_and_constants(name):
    text, expected = SAMPLES[name]
    code = parsed_code(text, name)
    assert [kept for kept in expected if kept not in code.outline()] == []
    assert BODY not in code.outline(Detail.BODIES)
    assert "DOC" in code.outline(Detail.BODIES) and "DOC" not in code.outline()


def test_a_long_constant_keeps_its_name_and_a_named_function_its_body():
    table = "TABLE = [\n" + "    (1, 'one'),\n" * 99 + "]\n"
    code = parsed_code(
        f"{table}def a():\n    return {'1 + ' * 30}1\ndef b():\n    return 2 + 2 + 2\n", "a.py"
    )
    assert (
        code.within(0, recount, code_named_in("b"))
        == "TABLE = [ … ]\ndef a(): ...\ndef b():\n    return 2 + 2 + 2\n"
    )


def test_a_code_file_as_a_source_is_cut_by_function(ctxdu):
    out = ctxdu("bundle", write("a.py", SAMPLES["a.py"][0]), "--verbosity", "minimal").out
    assert "def open(self): ..." in out


def definitions(nodes):
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        if isinstance(node, ast.ClassDef):
            yield from definitions(node.body)


@pytest.mark.parametrize("package", [asyncio, email], ids=lambda package: package.__name__)
def test_outlines_of_the_standard_library_keep_every_definition(package):
    paths = list(Path(package.__file__).parent.rglob("*.py"))
    assert len(paths) > 20
    for path in paths:
        text = path.read_text()
        outline = parsed_code(text, path.name).outline()
        for name in set(names := list(definitions(ast.parse(text).body))):
            assert outline.count(f"def {name}(") + outline.count(f"class {name}") >= names.count(
                name
            )
