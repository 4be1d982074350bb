//! Search-and-replace blocks and unified diffs.

use super::*;

const PARENT: &str = "def a():\n    return 1\n\ndef b():\n    return 1\n\nC = '''\n```\n'''\n";
const HUNK: &str = " def b():\n-    return 1\n+    return 2\n";

fn block(old: &str, new: &str) -> String {
    format!("<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n")
}

#[test]
fn a_patch_applies_however_it_is_numbered_and_fenced() {
    let wanted = PARENT.replace("1\n\nC", "2\n\nC");
    for patch in [
        block("def b():\n    return 1\n", "def b():\n    return 2\n"),
        block("    return 1\n\nC = '''\n```\n", "    return 2\n\nC = '''\n```\n"),
        format!(
            "--- a/harness.py\n+++ b/harness.py\n@@ -4,2 +4,2 @@\n{HUNK}\\ No newline at end of file\n"
        ),
        format!("@@ -70,9 +70,8 @@ def a():\n{HUNK}\n C = '''\n ```\n"),
        format!("@@ ... @@\n{}", &HUNK[1..]),
        format!("*** Begin Patch\n*** Update File: harness.py\n@@\n{HUNK}*** End Patch\n"),
        "@@ -1 +1,2 @@\n+# Why.\n def a():\n@@ -5 +6 @@\n-    return 1\n+    return 2\n".into(),
    ] {
        let quoted = fenced("def b():\n    return 1\n") + &fenced(&patch);
        for reply in [format!("So:\n{patch}\nIt is right."), format!("```diff\n{patch}```"), quoted]
        {
            for parent in [PARENT, &PARENT.trim().replace('\n', "\r\n")] {
                let code = python(&reply, parent).map(|it| it.replace("# Why.\n", ""));
                assert_eq!(code.as_ref(), Ok(&wanted), "{reply}");
            }
        }
    }
}

#[test]
fn nothing_is_applied_unless_all_applies_and_the_reason_names_the_hunk() {
    let (good, one) = (block("def a():\n", "def z():\n"), "    return 1\n");
    for (reply, why) in [
        (good.clone() + &block(one, ""), "search block 2 of 2 (`return 1`) matches more than one"),
        (format!("@@ -4 +4 @@\n-{one}+ x\n"), "hunk 1 of 1 (`return 1`) matches more than one"),
        (block("def a\n", "def z\n"), "(`def a`) matches no lines"),
        (block("", "A = 1\n"), "(`A = 1`) has no old text"),
        ("@@ -2,0 +3 @@\n+A = 1\n".into(), "(`A = 1`) has no old text"),
        (block("def a():\n", "=======\n"), "needs exactly one line of ======="),
        ("```diff\ndef a():\n-    a\n+    b\n```".into(), "(`def a():`) matches no lines"),
        ("@@ -1 +1 @@\ndef a():\n    a\n+    b\n".into(), "(`def a():`) matches no lines"),
        (good.clone() + &good[..35], "search block 2 of 2 (`def a():`) is cut off"),
        (format!("@@ -4,2 +4,3 @@\n{HUNK}"), "hunk 1 of 1 (`def b():`) is cut off"),
        (format!("@@\n{HUNK}+    return (3,"), "hunk 1 of 1 is cut off"),
        (format!("@@\n def b():\n-{one}"), "is cut off"),
        (format!("```diff\n@@\n{HUNK}"), CUT_OFF),
        (good.repeat(201), "over 200 hunks"),
    ] {
        let result = python(&reply, PARENT);
        assert!(result.as_ref().is_err_and(|it| it.contains(why)), "{reply}: {result:?}");
    }
}

#[test]
fn a_diff_without_a_fence_ends_after_its_last_change_and_before_the_prose() {
    for prose in ["- It is right.\n- It is short.", "---\nDone.", "Done.\n\n---\n\n- Why"] {
        let code = python(&format!("@@\n{HUNK}\n{prose}"), PARENT);
        assert_eq!(code, Ok(PARENT.replace("1\n\nC", "2\n\nC")), "{prose}");
    }
    let unmarked = "@@\n-def a():\n+def z():\n     return 1\n\ndef b():\n     return 1\n\n-C = '''\n+D = '''\n";
    assert_eq!(python(unmarked, PARENT), Ok(PARENT.replace("a()", "z()").replace('C', "D")));
    let endless = "*** Begin Patch\nx\n".repeat(50_000);
    assert_eq!(python(&endless, PARENT), Err("the reply had no code".into()));
}
