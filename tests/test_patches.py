from datetime import UTC, datetime

from hypothesis import example, given
from hypothesis import strategies as st

from bot.core.changes import FileChange, patch
from bot.git.repository import Repository
from tests.support.forge import commit_files, git, new_clone

LINES = st.lists(
    st.sampled_from([b"a\n", b"b\n", b"c\r\n", b"\n", b"caf\xe9\n", "é\n".encode(), b"--- x\n", b"x\ry\n", b"end"]),
    max_size=25,
).map(b"".join)
NAMES = st.sampled_from(["a.php", "met spatie.txt", 'aan"haling.txt', "map/één.txt"])


@given(st.none() | LINES, st.none() | LINES, NAMES, st.booleans())
@example(b"a\n" * 20, b"a\n" * 21, "a.php", False)
@example(b"caf\xe9\n", b"caf\xe9\nb\n", "a.php", True)
def test_a_patch_and_a_commit_both_give_exactly_the_change(tmp_path_factory, before, after, name, is_moved):
    is_moved = is_moved and None not in (before, after)
    if before == after and not is_moved:
        return
    folder = new_clone(tmp_path_factory.mktemp("patch"), {} if before is None else {name: before}, like=None)
    change = FileChange("nieuw " + name if is_moved else name, before, after, moved_from=name if is_moved else None)
    repository = Repository.containing(folder)
    made = repository.commit(
        repository.resolve("HEAD"), [change], "Test", ("smid", "smid@example.invalid"), datetime.now(UTC)
    )
    git(folder, "apply", "--whitespace=nowarn", input=patch([change]).encode())
    file = folder / change.path
    assert (file.read_bytes() if file.exists() else None) == after
    assert repository.tree(commit_files(folder, {})) == repository.tree(made)
