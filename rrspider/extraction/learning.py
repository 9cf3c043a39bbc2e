"""Learns wrappers in the background. A task touches only its own inputs, so it can run in another thread or process."""

from __future__ import annotations

import logging
import sys
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from rrspider.extraction.batches import Batch
from rrspider.extraction.data_paths import Data
from rrspider.extraction.template import GOOD_FIT, STATED
from rrspider.extraction.templates import UNLIKE, Profile, sketch_of
from rrspider.parsing.documents import Document, Limits, Reader
from rrspider.state.pages import StoredPage
from rrspider.wrapper import Field, Model

logger = logging.getLogger(__name__)

_NO_LIMITS = Limits(sys.maxsize, sys.maxsize)  # these pages have passed the user's limits once


@dataclass
class LearningTask:
    documents: list[Document]
    earlier: list[Data | None] = field(default_factory=list)  # after a redesign: what each document gave before
    reserved: list[Field] = field(default_factory=list)
    model: Model | None = None  # the wrapper to generalise
    old_samples: list[StoredPage] = field(default_factory=list)
    profile: Profile | None = None  # what the old samples must still look like: the site may have changed them
    has_rivals: bool = False  # the template has other layouts, which an old sample may have gone over to

    def learn(self) -> Model | None:
        """Learn the task's model. Pages that make learning raise are left out. None if that leaves nothing."""
        documents = [*self.documents, *self._old_documents()]
        if model := self._attempt(documents):
            return model
        sound = [document for document in documents if len(documents) > 1 and self._attempt([document])]
        return self._attempt(sound) or self._attempt(sound[:1]) if sound else None

    def _attempt(self, documents: Sequence[Document]) -> Model | None:
        try:
            if self.model is not None and not self.earlier:
                return self.model.relearn(documents)
            earlier = dict(zip(self.documents, self.earlier, strict=False))
            if self.model is not None:  # a field that its few samples lacked must still get its name from before
                earlier |= {one: self.model.read(one).data for one in documents if not earlier.get(one)}
            given = [earlier.get(document) for document in documents] if earlier else ()
            return _learn(documents, given, self.reserved)
        except Exception:
            logger.debug("learning failed on %d pages, such as %s", len(documents), documents[0].url, exc_info=True)
            return None

    def _old_documents(self) -> list[Document]:
        reader, documents = Reader(_NO_LIMITS), []
        for page in self.old_samples:
            try:
                document = page.document(reader)
                is_alike = self.profile is None or self.profile.affinity(sketch_of(document)) > UNLIKE
                if is_alike and not (self.has_rivals and self.model and self.model.read(document).fit < GOOD_FIT):
                    documents.append(document)
            except Exception:
                logger.debug("the sample %s can no longer be read", page.url, exc_info=True)
        return documents

    def __getstate__(self) -> dict[str, Any]:
        """Return the task for pickling.

        On the way to another process, a page is smaller as its source than as a tree.
        """
        documents = [(document.html, document.url, document.base) for document in self.documents]
        return vars(self) | {"documents": documents, "model": self.model and self.model.to_json()}

    def __setstate__(self, sent: dict[str, Any]) -> None:
        vars(self).update(sent, documents=[], model=sent["model"] and Model.from_json(sent["model"]))
        reader = Reader(_NO_LIMITS)
        for html, url, base in sent["documents"]:
            self.documents.append(reader.read(html, url))
            self.documents[-1].base = base


def _learn(documents: Sequence[Document], earlier: Sequence[Data | None], reserved: list[Field]) -> Model:
    """Learn a model from the documents.

    With no earlier values to go by, a field keeps its name only if the new pages state that name in the same way.
    """
    if not reserved or any(earlier):
        return Model.learn(documents, earlier=earlier, reserved=reserved)
    stated = {one.name: one for one in reserved if one.origin in STATED and not one.children}
    model = Model.learn(documents, reserved=[one for one in reserved if one.name not in stated])
    usurped = [
        one.name
        for one in model.fields
        if (old := stated.get(one.name)) and (old.origin, old.is_list, []) != (one.origin, one.is_list, one.children)
    ]
    if usurped:
        return Model.learn(documents, reserved=[one for one in reserved if one.name not in stated.keys() - usurped])
    return model


class Learner:
    """Runs tasks in one background thread, in a given pool of processes or at once. They come back in order."""

    def __init__(self, background: bool | Executor) -> None:
        self._thread = ThreadPoolExecutor(1, "rrspider-learner") if background is True else None
        self._pool = background if isinstance(background, Executor) else None
        self._running: deque[tuple[Batch, LearningTask, Future[Any]]] = deque()

    def start(self, batch: Batch, task: LearningTask) -> None:
        future: Future[Any]
        if self._pool:
            future = self._pool.submit(_learn_as_json, task)
        elif self._thread:
            future = self._thread.submit(task.learn)
        else:
            future = Future()
            future.set_result(task.learn())
        self._running.append((batch, task, future))

    def finished(self, *, wait: bool) -> tuple[Batch, LearningTask, Model | None] | None:
        if not self._running or not (wait or self._running[0][2].done()):
            return None
        batch, task, future = self._running[0]
        model = future.result()
        self._running.popleft()
        return batch, task, Model.from_json(model) if isinstance(model, dict) else model

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(wait=False, cancel_futures=True)


def _learn_as_json(task: LearningTask) -> object:
    model = task.learn()
    return model and model.to_json()
