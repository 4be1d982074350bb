//! Python harnesses: the library that they get, and the messages.

use crate::support::*;

#[test]
fn the_standard_library_imports_from_inside_a_function() {
    let imports =
        "import array, ast, asyncio, base64, bisect, cmath, collections.abc, concurrent.futures
import contextlib, copy, csv, dataclasses, datetime, decimal, difflib, email.mime.text, enum
import fractions, graphlib, hashlib, heapq, html.parser, inspect, itertools, json, logging
import pathlib, pickle, pprint, queue, secrets, statistics, string.templatelib, struct, textwrap
import threading, timeit, tomllib, typing, unicodedata, unittest.mock, urllib.parse, uuid, weakref
import xml.etree.ElementTree
assert datetime.datetime.strptime('2020-02-29', '%Y-%m-%d').weekday() == 5
assert 'é'.encode('cp1252') == b'\\xe9' and unicodedata.name('\\N{BLACK CHESS KING}')
assert hashlib.sha256(b'').hexdigest().startswith('e3b0c442') and int('9' * 4000) % 2
assert xml.etree.ElementTree.fromstring('<a b=\"c\"/>').get('b') == 'c'";
    assert_clean(&python_step(imports, ""));
}

#[test]
fn a_missing_module_is_told_what_there_is() {
    for module in ["scipy", "textarena", "chess"] {
        let report = python_step(&format!("import {module}"), "");
        assert_fails(&report, "exception", &format!("No module named '{module}'"));
        assert_fails(&report, "exception", "Only Python 3.14's standard library is available");
    }
}

#[test]
fn a_long_chain_of_objects_is_freed_without_overflowing() {
    let chains = "class Node:\n    def __init__(self, rest): self.rest = rest
for link in (Node, lambda rest: (rest,), lambda rest: [rest]):
    chain = None
    for _ in range(300_000): chain = link(chain)
    del chain";
    assert_clean(&python_step(chains, ""));
}

#[test]
fn a_stopped_harness_is_told_the_line_it_was_on() {
    let report = python_step("def search():\n    while True: pass\nsearch()", "--fuel 1e8");
    let stack = "  File \"h.py\", line 4, in propose_action\n    search()\n  \
        File \"h.py\", line 3, in search\n    while True: pass";
    assert_fails(&report, "out-of-fuel", stack);
}

#[test]
fn an_exception_shows_the_authors_lines_and_none_of_ours() {
    let report = python_step("print('so far')\n{}['key']", "");
    assert_fails(&report, "exception", "File \"h.py\", line 3, in propose_action\n    {}['key']");
    assert!(message(&report).ends_with("KeyError: 'key'\nLast output:\nso far"));
    assert_eq!(message(&report).matches("File ").count(), 1);
}

#[test]
fn odd_ways_to_fail_still_end_with_their_kind() {
    for (body, kind, words) in [
        ("return 4", "bad-return", "returned 4 (int)"),
        (r"return '\ud800'", "bad-return", "lone surrogates"),
        (r"raise ValueError('\ud800' + 'x' * 10**6)", "exception", r"ValueError: \ud800xx"),
        ("raise KeyboardInterrupt", "exception", "KeyboardInterrupt"),
        ("import os\nos._exit(3)", "exception", "exited with status"),
        ("exit()", "exception", "SystemExit"),
        ("input()", "exception", "EOFError"),
        ("kept = []\nwhile True: kept.append([1])", "out-of-memory", "64.0 MiB"),
        ("'x' * 2**30", "out-of-memory", "MemoryError"),
    ] {
        assert_fails(&python_step(body, "--memory 64MiB"), kind, words);
    }
    let vague = python_harness("pass").replace("return True", "return None");
    assert_fails(&first_step("h.py", vague, ""), "bad-return", "must return True or False");
    let numbers = python_harness("pass") + "def legal_actions(board): return [4]";
    assert_fails(&first_step("h.py", numbers, "--mode filter"), "bad-return", "a list of str");
}

#[test]
fn long_text_in_any_script_crosses_from_game_to_harness_and_back_unchanged() {
    let scratch = Scratch::new();
    scratch.write(
        "echo.py",
        r#"import random
from roundpen_guest import Game, IllegalAction
class Echo(Game):
    name, rules = 'echo', 'Say it back.'
    def reset(self, seed):
        others = random.sample('\0\x7f\x80\xff\u0100\u07ff\u0800\ud7ff\ue000\uffff\U00010000', 2)
        weights = [random.choice([1, 30, 300]), 1, random.choice([0, 1])]
        self.text = ''.join(random.choices(['a', *others], weights, k=random.randrange(200)))
    def observe(self, player): return self.text
    def step(self, action):
        if action != self.text: raise IllegalAction(ascii((action, self.text)))
        self.reset(0)
"#,
    );
    // Strings of different widths are never equal, so this also checks the width.
    scratch.write(
        "say.py",
        "def policy(b):\n  assert b == b.encode().decode()\n  return ''.join(list(b))",
    );
    assert_clean(&scratch.eval("say.py --game echo.py --mode policy --envs 2"));
}

#[test]
fn long_text_that_is_not_unicode_is_refused() {
    // SQLite's text is decoded as a board is, but can hold any bytes.
    let damaged = r#"import random, sqlite3
database = sqlite3.connect(':memory:')
for _ in range(3000):
    text = bytearray(''.join(random.choices('aaaaé\u0800€\ud7ff', k=random.randrange(40, 70))).encode())
    text[random.choice([-1, random.randrange(len(text))])] = random.randrange(1, 256)
    try: expected = text.decode()
    except UnicodeDecodeError: expected = None
    try: [(found,)] = database.execute('select cast(? as text)', [text])
    except sqlite3.OperationalError: found = None
    assert found == expected, text"#;
    assert_clean(&python_step(damaged, ""));
    let report = python_step("return '€' * 100 + '\\ud800'", "");
    assert_fails(&report, "bad-return", "lone surrogates");
}

#[test]
fn the_checker_gets_plain_copies_of_the_board_and_the_proposal() {
    let source = "class Move(str): pass
def propose_action(board):
    global seen
    seen = board
    return Move('[4]')
def is_legal_action(board, action):
    return board is not seen and (board, action, type(action)) == (seen, '[4]', str)";
    assert_clean(&first_step("h.py", source, ""));
}

#[test]
fn a_constant_set_is_walked_in_the_order_of_a_script() {
    assert_clean(&python_step(
        "assert list({8, 0, 16}) == eval('list({8, 0, 16})') == [8, 0, 16]",
        "",
    ));
}

#[test]
fn compiling_is_held_to_the_limits() {
    let unused = "def unused(board):\n    return [c for c in board if c.isdigit()]\n".repeat(3000);
    let source = unused + &python_harness("pass");
    assert_clean(&first_step("h.py", &source, ""));
    assert_fails(&first_step("h.py", &source, "--fuel 10ms"), "out-of-fuel", "compiling");
    assert_fails(&first_step("h.py", &source, "--memory 40MiB"), "out-of-memory", "40.0 MiB");
}
