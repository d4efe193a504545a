"""Upload or paste, look at the preview, then import. The file waits on the server meanwhile."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from engine.calculations import calculation
from engine.sheet.refusal import Refusal
from flashcards.decks.access import may_edit, may_share, members_only
from flashcards.decks.merge import Outcome
from flashcards.exchange.forms import ImportForm
from flashcards.exchange.found import Found
from flashcards.exchange.importing import Entry, Import, plan_import
from flashcards.exchange.models import Upload, WaitingMedia
from flashcards.exchange.sides import sides

KEPT_FOR = timedelta(days=1)
KEPT_EACH = 3
ENTRIES_PER_PAGE = 40
MOST_LISTED = 500


@require_http_methods(["GET", "HEAD", "POST"])
@members_only
def start(request: HttpRequest, user: User) -> HttpResponse:
    if request.method != "POST":
        form = ImportForm(user, initial={"into": f"deck:{request.GET.get('into', '')}"})
    elif (form := ImportForm(user, request.POST, request.FILES)).is_valid():
        _keep(form.upload, form.found)
        return _show(request, form.upload, _plan(form.upload, form.found))
    return render(request, "exchange/import.html", {"form": form})


@require_http_methods(["GET", "HEAD", "POST"])
@members_only
def preview(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    uploads = Upload.objects.filter(user=user, pk=pk)
    if not (upload := uploads.select_related("into").first()):
        return _gone(request)
    if upload.is_shared and not (may_edit(user, upload.into) if upload.into else may_share(user)):
        raise PermissionDenied
    if "cancel" in request.POST:
        uploads.delete()
        return redirect("exchange:import")
    try:
        found = upload.read()
        if request.method != "POST":
            return _show(request, upload, _plan(upload, found))
        with transaction.atomic():
            # Of two posts of one preview, only the first finds it to delete.
            if not uploads.defer("data").delete()[0]:
                return _gone(request)
            plan = _plan(upload, found)
            plan.apply(set(request.POST.getlist("demo")))
    except Refusal as refusal:
        messages.error(request, f"Nothing was imported. {refusal}")
        return redirect("exchange:import")
    counts = ", ".join(f"{count:,} {name}" for name, count in plan.counts().items())
    messages.success(request, f"Imported: {counts}.")
    return redirect("decks:index" if plan.deck.retired else plan.deck)


def _gone(request: HttpRequest) -> HttpResponse:
    messages.info(request, "That preview has already been imported, or cancelled, or has expired.")
    return redirect("decks:index")


@transaction.atomic
def _keep(upload: Upload, found: Found) -> None:
    upload.at = timezone.now()
    upload.save()
    for name, data in found.media.items():
        WaitingMedia.objects.create(upload=upload, name=name, data=data)
    uploads = Upload.objects.defer("data")
    latest = uploads.filter(user=upload.user).order_by("-pk").values_list("pk", flat=True)
    uploads.filter(pk__in=list(latest[KEPT_EACH:])).delete()
    uploads.filter(at__lt=upload.at - KEPT_FOR).delete()


def _plan(upload: Upload, found: Found) -> Import:
    return plan_import(found, None if upload.is_shared else upload.user, upload.into)


def _show(request: HttpRequest, upload: Upload, plan: Import) -> HttpResponse:
    def attention(entry: Entry) -> tuple[bool, int]:
        order = [Outcome.UPDATED, Outcome.ADDED, Outcome.UNCHANGED]
        return not entry.conflicts, order.index(entry.outcome)

    entries = sorted(plan.entries, key=attention)
    page = Paginator(entries, ENTRIES_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "upload": upload,
        "plan": plan,
        "counts": plan.counts(),
        "conflicts": plan.conflicts(),
        "page": page,
        "entries": [(entry, *sides(entry.row)) for entry in page],
        "offers": [(entry, calculation(name)) for entry, name in plan.offers[:MOST_LISTED]],
        "missing": [sides(row)[0] for row in plan.missing[:MOST_LISTED]],
        "most": MOST_LISTED,
    }
    return render(request, "exchange/preview.html", context)
