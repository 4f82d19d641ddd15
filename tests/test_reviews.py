"""Each kind of finding: a change that has the fault, and one that only looks like it."""

import json
import subprocess

import pytest

from bot.core.changes import FileChange
from bot.core.outcomes import Draft
from bot.operations.drafting import draft
from bot.reviews.comparison import Comparison
from bot.reviews.review import remarks_on
from tests.support.forge import commit_files, new_clone
from tests.support.servers import SMID

POSTS, VIEW, ROUTES = "app/Http/Controllers/PostController.php", "resources/views/posts.blade.php", "routes/web.php"
CREATE, LATER = "database/migrations/2026_02_01_000000_posts.php", "database/migrations/2026_03_01_000000_more.php"
MIGRATION = """<?php
use Illuminate\\Support\\Facades\\Schema;
return new class extends Migration {{
function up() {{ {} }}
function down() {{ {} }}
}};
"""
BLOG = {
    "composer.json": json.dumps(
        {"require": {"laravel/framework": "^12", "tightenco/ziggy": "^2"}, "autoload": {"psr-4": {"App\\": "app/"}}}
    ),
    "app/Models/Post.php": """<?php namespace App\\Models;
class Post extends \\Illuminate\\Database\\Eloquent\\Model {
    protected $guarded = [];
    function author() { return $this->belongsTo(User::class, 'user_id'); }
}""",
    CREATE: MIGRATION.format(
        "Schema::create('posts', function ($t) { $t->id(); $t->string('title'); $t->foreignId('user_id'); });",
        "Schema::drop('posts');",
    ),
    POSTS: """<?php
namespace App\\Http\\Controllers;

use App\\Models\\Post;
use Illuminate\\Http\\Request;
use Illuminate\\Support\\Facades\\Gate;

class PostController extends Controller
{
    public function index(Request $request)
    {
        Gate::authorize('viewAny', Post::class);
        $posts = Post::with('author')->get();
        // more
        return view('posts', compact('posts'));
    }

    public function update(Request $request, Post $post)
    {
        Gate::authorize('update', $post);
    }

    public function destroy(Post $post)
    {
        Gate::authorize('delete', $post);
    }

    private function named($name)
    {
        return Post::whereRaw("title = '$name'")->count();
    }
}
""",
    VIEW: "@foreach ($posts as $post)\n{{ $post->title }}\n{{ $post->author->name }}\n@endforeach\n",
    ROUTES: """<?php
use App\\Http\\Controllers\\PostController;
use Illuminate\\Support\\Facades\\Route;
Route::middleware('auth')->group(function () {
    Route::get('posts', [PostController::class, 'index'])->name('posts');
    Route::put('posts/{post}', [PostController::class, 'update']);
    Route::delete('posts/{post}', [PostController::class, 'destroy']);
    // more
});
""",
}


@pytest.fixture(scope="module")
def blog(open_app):
    return open_app(BLOG)


def reviewed(codebase, files, switched_off=()):
    read = codebase.snapshot.read
    changes = [
        FileChange(
            path, read(path), read(path).replace(*map(str.encode, new)) if isinstance(new, tuple) else new.encode()
        )
        for path, new in files.items()
    ]
    head = codebase.with_changes(changes)
    return head, remarks_on(Comparison(codebase, head, {}), switched_off)


def found(codebase, files, **options):
    return [(remark.what.key, remark.place.start) for remark in reviewed(codebase, files, **options)[1]]


def in_index(code):
    return {POSTS: ("// more", code)}


def on_posts(up, down):
    return {LATER: MIGRATION.format(*(f"Schema::table('posts', function ($t) {{ {one} }});" for one in (up, down)))}


def action(code):
    return {
        POSTS: ("    private function named", f"    public function pin($id) {{ {code} }}\n    private function named"),
        ROUTES: ("// more", "Route::post('posts/{id}/pin', [PostController::class, 'pin']);"),
    }


@pytest.mark.parametrize(
    ("files", "key", "line"),
    [
        (in_index("""Post::whereRaw("title = '{$request->input('q')}'")->get();"""), "finding_sql", 14),
        (in_index("$by = $request->by; Post::orderByRaw($by . ' desc')->get();"), "finding_sql", 14),
        (in_index("$this->named(request('q'));"), "finding_sql", 14),
        (in_index("exec('ls ' . $request->query('dir'));"), "finding_shell", 14),
        (in_index("readfile(storage_path($request->get('file')));"), "finding_path", 14),
        (in_index("redirect($request->input('next'));"), "finding_redirect", 14),
        ({VIEW: ("{{ $post->title }}", "{!! nl2br($post->title) !!}")}, "finding_html", 2),
        ({"resources/js/A.vue": '<template>\n<p v-html="post.body" />\n</template>\n'}, "finding_raw_html", 2),
        (in_index("Post::create($request->all());"), "finding_mass_assignment", 14),
        ({POSTS: ("Gate::authorize('delete', $post);", "$post->delete();")}, "finding_guard_removed", 25),
        ({ROUTES: ("middleware('auth')", "middleware('web')")}, "finding_guard_removed", 4),
        (action("Post::findOrFail($id)->touch();"), "finding_unauthorised", 28),
        ({POSTS: ("with('author')->get()", "all()")}, "finding_query_in_loop", 13),
        (in_index("Log::info('x');"), "fault_no_class", 14),
        (in_index("config('meldingen.per_paginaa');"), "finding_config", 14),
        (in_index("Post::query()->dd();"), "finding_debug", 14),
        (on_posts("$t->string('a')->nullable();", "$t->dropColumn('b');"), "finding_not_undone", 5),
        (on_posts("$t->index('title');", "$t->dropIndex('title');"), "finding_index_by_column", 5),
        (on_posts("$t->string('a');", "$t->dropColumn('a');"), "finding_required_column", 4),
        ({CREATE: ("$t->id();", "$t->id(); $t->text('body');")}, "finding_migration_edited", 4),
        ({VIEW: ("@endforeach", "@endforeach\n<livewire:post-lisst />")}, "fault_no_livewire", 5),
        ({"resources/js/A.vue": """<template>\n<a :href="route('postss')" />\n</template>\n"""}, "fault_no_route", 2),
    ],
)
def test_a_fault_is_found_on_its_line(blog, files, key, line):
    assert found(blog, files) == [(key, line)]


@pytest.mark.parametrize(
    "files",
    [
        in_index("Post::whereRaw('title = ?', [$request->input('q')])->get();"),
        in_index("Post::orderByRaw('id + ' . (int) $request->by)->get();"),
        in_index("$by = $request->by; abort_unless(in_array($by, ['id']), 400); Post::orderByRaw($by)->get();"),
        in_index("$request->validate(['by' => 'in:id,title']); Post::orderByRaw($request->by)->get();"),
        in_index("exec('ls ' . escapeshellarg($request->dir));"),
        in_index("$this->named('fixed');"),
        in_index("Post::create($request->only('title'));"),
        {VIEW: ("{{ $post->title }}", "{!! nl2br(e($post->title)) !!}")},
        action("Gate::authorize('update', Post::findOrFail($id));"),
        {POSTS: ("Gate::authorize('delete', $post);", "app('posts')->findOwned($post->id)->delete();")},
        on_posts("$t->string('a')->nullable(); $t->index('a');", "$t->dropIndex(['a']); $t->dropColumn('a');"),
        {CREATE: ("function down", "// The table is small.\nfunction down")},
        {VIEW: ("@endforeach", "@endforeach\n@if (Route::has('shop'))\n{{ route('shop') }}\n@endif")},
        {
            VIEW: ("@endforeach", "@endforeach\n@include('admin.vendor.a')"),
            "resources/views/admin/vendor/a.blade.php": "a",
        },
        {"resources/js/a.ts": "const x = await load<typeof import('x')>();\n"},
    ],
)
def test_what_only_looks_like_a_fault_is_left_alone(blog, files):
    assert found(blog, files) == []


def test_a_narrower_query_does_not_stand_in_for_middleware(blog):
    files = {
        POSTS: ("Gate::authorize('delete', $post);", "app('posts')->findOwned($post->id)->delete();"),
        ROUTES: ("Route::delete('posts/{post}',", "Route::withoutMiddleware('auth')->delete('posts/{post}',"),
    }
    assert [key for key, _ in found(blog, files)] == ["finding_guard_removed"]


def test_a_record_is_fetched_without_its_owner(blog):
    files = {
        "app/Http/Controllers/PinController.php": "<?php namespace App\\Http\\Controllers;\n"
        "class PinController { function pin($id) {\nreturn \\App\\Models\\Post::findOrFail($id); } }",
        ROUTES: ("// more", "Route::get('pins/{id}', [\\App\\Http\\Controllers\\PinController::class, 'pin']);"),
    }
    assert found(blog, files) == [("finding_without_owner", 3)]


@pytest.mark.parametrize(
    ("files", "mended"),
    [
        (in_index("Log::info('x');"), b"use Illuminate\\Support\\Facades\\Log;"),
        ({POSTS: ("with('author')->get()", "all()")}, b"Post::with('author')->get()"),
    ],
)
def test_a_mend_takes_its_finding_away(blog, files, mended):
    head, (remark,) = reviewed(blog, files)
    outcome = draft(head, list(remark.mend), 0.5)
    assert isinstance(outcome, Draft) and mended in outcome.changes[0].after


def test_the_worst_comes_first_and_a_kind_can_be_switched_off(blog):
    files = in_index("env('A');\nexec($request->a);")
    assert found(blog, files) == [("finding_shell", 15), ("finding_env", 14)]
    assert found(blog, files, switched_off=["environment"]) == [("finding_shell", 15)]


def test_the_command_exits_with_1_on_a_serious_finding(tmp_path):
    clone = new_clone(tmp_path, BLOG)

    def review(base):
        return subprocess.run([SMID, "review", "--repo", clone, "--base", base, "--json"], capture_output=True)

    commit_files(clone, {POSTS: BLOG[POSTS].replace("// more", "env('A');")})
    assert review("HEAD^").returncode == 0
    commit_files(clone, {POSTS: BLOG[POSTS].replace("// more", "exec($request->a);")})
    done = review("HEAD^^")
    (finding,) = json.loads(done.stdout)["findings"]
    assert done.returncode == 1 and (finding["path"], finding["line"], finding["kind"]) == (POSTS, 14, "injection")
    assert b"nowhere is no branch" in review("nowhere").stderr
