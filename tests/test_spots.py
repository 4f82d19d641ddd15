"""Tickets that describe a spot in the code: a value, a schedule, an order, a component, a name or a new field."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.changes import shown_diff
from bot.core.outcomes import Draft, Question
from bot.intent.amending import amend
from bot.intent.request import Request
from bot.messages.replies import outcome_text
from bot.messages.voice import Voice
from bot.operations import AddField, RenameClass, RenameColumn, RenameMember, RenameVariable, SetRule, restored
from bot.operations.drafting import draft, perform
from bot.operations.rewrite import rewrites
from bot.spots.chains import Edit
from bot.spots.index import read_spots
from bot.spots.measures import written_like
from tests.conftest import respond, respond_or_confirm

SHOP = {
    "app/Models/Customer.php": """<?php

namespace App\\Models;

class Customer extends \\Illuminate\\Database\\Eloquent\\Model
{
    const LOYAL_AFTER = 12;

    protected $fillable = ['name', 'phone'];

    public function fullLabel()
    {
        $parts = [$this->name, $this->vat_number, self::LOYAL_AFTER];

        return implode(' ', $parts);
    }

    public function scopeWithPhone($query)
    {
        return $query->whereNotNull('phone');
    }
}
""",
    "database/migrations/2026_02_01_000000_create_customers_table.php": """<?php
use Illuminate\\Support\\Facades\\Schema;
return new class extends Migration {
    public function up() {
        Schema::create('customers', function ($table) {
            $table->id();
            $table->string('name');
            $table->string('phone', 30)->nullable();
            $table->string('vat_number')->nullable();
            $table->date('birthday')->nullable();
            $table->timestamps();
        });
    }
};
""",
    "app/Http/Controllers/CustomerController.php": """<?php

namespace App\\Http\\Controllers;

use App\\Models\\Customer;
use App\\Support\\InviteMailer;
use Illuminate\\Http\\Request;

class CustomerController extends Controller
{
    public function index()
    {
        return Customer::withPhone()->orderBy('name')->paginate(25);
    }

    public function create()
    {
        return view('customers.create');
    }

    public function store(Request $request, InviteMailer $mailer)
    {
        $customer = Customer::create($request->validate([
            'name' => 'required|string',
            'phone' => 'nullable|string|max:30',
            'logo' => 'file|mimes:jpg,png',
        ]));

        return $customer->fullLabel();
    }
}
""",
    "resources/views/customers/create.blade.php": """<form method="post">
    <div>
        <label for="name">Name</label>
        <input id="name" name="name" required>
    </div>
    <div>
        <label for="phone">Telephone</label>
        <input id="phone" name="phone" type="tel" value="{{ old('phone') }}">
    </div>
    <ul>
        <li>
            <a href="/help">Read the manual</a>
        </li>
        <li><a href="/">Home</a></li>
    </ul>
</form>
""",
    "app/Support/InviteMailer.php": """<?php

namespace App\\Support;

class InviteMailer
{
    const CACHE_TTL = 60 * 5; // 5 minutes

    public function link()
    {
        $expiresAt = now()->addDays(7);

        return ['This invitation is valid for 7 days.', $expiresAt];
    }
}
""",
    "routes/console.php": """<?php

use Illuminate\\Support\\Facades\\Schedule;

Schedule::command('backup:run')->daily()->at('02:00');
Schedule::command('invoices:remind')->hourly();
""",
    "app/Filament/Resources/CustomerResource.php": """<?php

namespace App\\Filament\\Resources;

use App\\Models\\Customer;
use Filament\\Tables\\Columns\\TextColumn;

class CustomerResource extends \\Filament\\Resources\\Resource
{
    protected static ?string $model = Customer::class;

    protected static ?string $navigationIcon = 'heroicon-o-users';

    public static function table($table)
    {
        return $table
            ->columns([
                TextColumn::make('name')
                    ->searchable(),
                TextColumn::make('phone')
                    ->toggleable(isToggledHiddenByDefault: true),
            ]);
    }
}
""",
}
CUSTOMER = "app/Models/Customer.php"


@pytest.fixture(scope="module")
def shop(open_app):
    return open_app(SHOP)


def lines(outcome, sign):
    assert isinstance(outcome, Draft), outcome
    rows = [row for change in outcome.changes for row in shown_diff(change).split("\n")]
    return [row[1:].strip() for row in rows if row.startswith(sign) and not row.startswith(sign * 3)]


@pytest.mark.parametrize(
    ("ticket", "added"),
    [
        (
            "De klantenlijst toont er 25 per pagina, graag 50",
            ["return Customer::withPhone()->orderBy('name')->paginate(50);"],
        ),
        (
            "Invite links expire after 7 days. Make that two weeks please",
            ["$expiresAt = now()->addDays(14);", "return ['This invitation is valid for 14 days.', $expiresAt];"],
        ),
        ("Set the cache TTL of the InviteMailer to 20 minutes", ["const CACHE_TTL = 60 * 20; // 20 minutes"]),
        ("De backup loopt om 02:00. Kan dat naar half vijf?", ["Schedule::command('backup:run')->dailyAt('04:30');"]),
        (
            "Die Erinnerung für Rechnungen läuft stündlich. Bitte alle 15 Minuten",
            ["Schedule::command('invoices:remind')->everyFifteenMinutes();"],
        ),
        ("Run the backup also at 14:00", ["Schedule::command('backup:run')->twiceDaily(2, 14);"]),
        ("Sort the customers table in the admin by name descending", ["->defaultSort('name', 'desc')"]),
        ("Customers table in the admin: please sort the newest first", ["->defaultSort('created_at', 'desc')"]),
        (
            "Make the phone column of the customers table searchable",
            ["->toggleable(isToggledHiddenByDefault: true)", "->searchable(),"],
        ),
        ("De kolom telefoon in de klantentabel moet standaard zichtbaar zijn", ["->toggleable(),"]),
        ("Please add the birthday as a column to the customers table", ["TextColumn::make('birthday')", "->date(),"]),
        (
            "Use heroicon-o-star as the menu icon of the customers",
            ["protected static ?string $navigationIcon = 'heroicon-o-star';"],
        ),
        ("Please also allow webp for the logo of a customer", ["'logo' => 'file|mimes:jpg,png,webp',"]),
        ('Vervang "addDays(7)" door "addWeeks(3)" in InviteMailer.php', ["$expiresAt = now()->addWeeks(3);"]),
        (
            "Rename Customer::fullLabel() to displayName()",
            ["return $customer->displayName();", "public function displayName()"],
        ),
        (
            "Hernoem de variabele $parts naar $words",
            ["$words = [$this->name, $this->vat_number, self::LOYAL_AFTER];", "return implode(' ', $words);"],
        ),
    ],
)
def test_a_ticket_comes_to_its_lines(shop, ticket, added):
    assert lines(respond_or_confirm(shop, ticket), "+") == added


def test_a_column_or_a_link_is_taken_away_whole(shop):
    column = respond_or_confirm(shop, "Remove the phone column from the customers table")
    assert lines(column, "-") == ["TextColumn::make('phone')", "->toggleable(isToggledHiddenByDefault: true),"]
    link = respond_or_confirm(shop, 'Remove the link "Read the manual"')
    assert lines(link, "-") == ["<li>", '<a href="/help">Read the manual</a>', "</li>"]


@pytest.mark.parametrize(
    "text",
    [
        "Don't change the customer list to 50 per page",
        "Last week we raised the invite link from 7 to 14 days",
        "Show 50 customers per page, but only if they are admins",
        "Why does the backup run at 02:00 and not at 04:30?",
        "De backup mag niet naar 04:30",
        "The backup ran at 04:30 instead of 02:00 last night",
        "Das Backup läuft um 04:30 statt um 02:00, das ist ein Fehler",
        "Invite links expire after 3 days instead of 7 days",
        "Invite links expire after 7 days but the customer was told 14 days",
        'Remove the icon from the link "Read the manual"',
        "Remove the label of the name column in the customers table",
        "The customer list shows 25 per page. For admins make it 100",
        "Run the backup every day at 03:00 except Sunday",
        "Run the backup at 03:00 on weekdays",
        "Allow webp instead of png for the logo",
        'Add an optional field `country` with default "NL" to customers',
    ],
)
def test_what_orders_nothing_gives_no_diff(shop, text):
    assert not isinstance(respond(shop, text), Draft)


def test_a_guess_is_shown_as_its_line_before_and_after(open_app):
    widget = "<?php class Latest{}Widget {{ function rows() {{\nreturn \\App\\Models\\Melding::limit(5)->get();\n}} }}"
    codebase = open_app({f"app/Latest{name}Widget.php": widget.format(name) for name in ("Aa", "Bb", "Cc", "Dd")})
    outcome = respond(codebase, "The latest widget shows 5 rows. Please make it 10")
    assert isinstance(outcome, Question) and len(outcome.options) == 3
    assert "+ return \\App\\Models\\Melding::limit(10)->get();" in outcome_text(Voice("en"), outcome)


def test_a_follow_up_gives_the_spot_another_amount(shop):
    first = respond_or_confirm(shop, "Invite links expire after 7 days. Make that two weeks please")
    reading = amend(Request("actually make it 3 weeks", "en", shop), restored(first.operations), [])
    assert lines(draft(shop, reading.operations, 0.5), "+") == [
        "$expiresAt = now()->addDays(21);",
        "return ['This invitation is valid for 21 days.', $expiresAt];",
    ]


def test_a_new_field_is_written_like_its_sibling(shop):
    outcome = respond_or_confirm(shop, "Add an optional field `website` to customers, stored in the database")
    added = lines(outcome, "+")
    assert {
        "$table->string('website')->nullable();",
        "$table->dropColumn('website');",
        "protected $fillable = ['name', 'phone', 'website'];",
        "'website' => 'nullable|string|max:255',",
        '<label for="website">Website</label>',
        """<input id="website" name="website" type="text" value="{{ old('website') }}">""",
    } <= set(added)
    assert shop.with_changes(outcome.changes).code_for().schema.column("customers", "website").is_nullable


def test_a_migration_is_dated_after_the_last_one(shop):
    changes = perform(shop, [AddField(CUSTOMER, "seats", "integer", "2020-01-01", "migration")]).changes
    assert [change.path for change in changes] == [
        "database/migrations/2026_02_02_000000_add_seats_to_customers_table.php"
    ]


def test_a_limit_past_its_column_brings_a_migration(shop):
    path = "app/Http/Controllers/CustomerController.php"
    added = lines(draft(shop, [SetRule("phone", "max:60", path)], 0.5), "+")
    assert "$table->string('phone', 60)->nullable()->change();" in added
    assert len(draft(shop, [SetRule("phone", "max:25", path)], 0.5).changes) == 1


@pytest.mark.parametrize(
    ("operation", "added"),
    [
        (
            RenameMember(CUSTOMER, "methods", "scopeWithPhone", "scopeReachable"),
            "return Customer::reachable()->orderBy('name')->paginate(25);",
        ),
        (
            RenameMember(CUSTOMER, "constants", "LOYAL_AFTER", "LOYAL_MONTHS"),
            "$parts = [$this->name, $this->vat_number, self::LOYAL_MONTHS];",
        ),
        (RenameClass("app/Support/InviteMailer.php", "InviteMailer", "Inviter"), "use App\\Support\\Inviter;"),
        (
            RenameColumn("customers", "vat_number", "tax_id", "2026-03-01"),
            "$table->renameColumn('tax_id', 'vat_number');",
        ),
    ],
)
def test_a_rename_reaches_its_uses(shop, operation, added):
    assert added in lines(draft(shop, [operation], 0.5), "+")


@pytest.mark.parametrize(
    ("operation", "why"),
    [
        (RenameMember(CUSTOMER, "methods", "fullLabel", "save"), "name_taken"),
        (RenameMember(CUSTOMER, "methods", "scopeWithPhone", "reachable"), "member_by_convention"),
        (RenameColumn("meldingen", "user_id", "melder_id", "2026-03-01"), "member_by_convention"),
        (RenameClass(CUSTOMER, "Customer", "Client"), "member_by_convention"),
        (RenameVariable(CUSTOMER, "fullLabel", "parts", "this"), "name_taken"),
        (RenameColumn("customers", "name", "title", "2026-03-01"), "column_name_shared"),
    ],
)
def test_a_rename_that_would_change_behaviour_is_declined(shop, operation, why):
    assert draft(shop, [operation], 0.5).notes[0].key == why


def test_a_translation_key_is_renamed_in_every_locale(app):
    outcome = respond_or_confirm(app, "Rename the translation key auth.remember to auth.stay_signed_in")
    assert {"lang/nl/auth.php", "lang/de/auth.php", "resources/views/auth/login.blade.php"} <= {
        change.path for change in outcome.changes
    }
    assert all("stay_signed_in" in line for line in lines(outcome, "+"))


@given(st.lists(st.sampled_from([b"a", b"5", b"\n", b"\xe9", b" "]), min_size=1, max_size=40).map(b"".join), st.data())
def test_a_rewrite_finds_its_own_spot_again(body, data):
    content = b"<?php\n" + body
    start = data.draw(st.integers(6, len(content) - 1))
    (rewrite,) = rewrites("a.php", content, [Edit(start, start + 1, "x")], "a")
    anchor = (rewrite.lead + rewrite.old).encode("latin-1")
    assert content.count(anchor) == 1 and content.index(anchor) + len(rewrite.lead) == start


@given(st.sampled_from(["5", "60 * 5", "1024 * 1024 * 2", "24 * 7"]), st.integers(1, 10**7))
def test_a_number_keeps_its_worth_in_any_form(old, number):
    assert eval(written_like(old, number)) == number


@given(st.sampled_from(sorted(SHOP)), st.integers(0, 600), st.binary(max_size=4))
def test_broken_code_has_spots_that_lie_within_it(path, cut, noise):
    content = SHOP[path].encode()[:cut] + noise + SHOP[path].encode()[cut + 3 :]
    spots = read_spots(path, content)
    assert all(0 <= spot.start <= spot.end <= len(content) for spot in (*spots.values, *spots.chains))
