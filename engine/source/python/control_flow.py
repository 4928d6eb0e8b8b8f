"""Where a condition is not constant, each branch is followed under it, and the results are merged."""

import ast
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

from engine.python_text import dotted_name, unparse
from engine.source.python.expressions import holding
from engine.source.python.state import Branch, Jump, Writes
from engine.source.python.statements import EXITS, Statements
from engine.source.python.values import (
    Arguments,
    Condition,
    Instance,
    Scope,
    Unknown,
    is_plain,
)
from engine.wording import clip

Way = tuple[Condition, Callable[[], Jump | None]]
_INTERRUPTS = ("KeyboardInterrupt", "asyncio.CancelledError")


class ControlFlow(Statements):
    @abstractmethod
    def note_fallbacks(self, body: Sequence[ast.stmt]) -> None:
        """Note what the handlers of a `try` would import, whether or not they run."""

    @abstractmethod
    def keep_for_a_script(self, body: Sequence[ast.stmt], scope: Scope) -> None:
        """Note what an imported module would do if it were run."""

    def compound(self, statement: ast.stmt, scope: Scope) -> Jump | None:
        match statement:
            case ast.If(ast.Compare(left, [ast.Eq()], [right]), body, orelse) if (
                "__name__" in (dotted_name(left), dotted_name(right)) and scope.module.names["__name__"] != "__main__"
            ):
                self.keep_for_a_script(body, scope)
                return self.run(orelse, scope)
            case ast.If():
                return self._if(statement, scope)
            case ast.For() | ast.AsyncFor():
                return self._for(statement, scope)
            case ast.While(test, body) if self.test(test, scope) is not False:
                self._forget_what_is_assigned(body, scope)
                return self._round([holding(test)], body, scope, ends=("continue", "break"))
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    manager, entered = self.value_of(item.context_expr, scope), Unknown("what with gives")
                    hook = "__aenter__" if isinstance(statement, ast.AsyncWith) else "__enter__"
                    given = (
                        self.call(self.attribute(manager, hook), Arguments())
                        if isinstance(manager, Instance)
                        else entered
                    )
                    if item.optional_vars:
                        self.assign(item.optional_vars, given, scope)
                if any("suppress(" in unparse(item.context_expr) for item in items):
                    return self._try(body, [[]], scope)
                return self.run(body, scope)
            case ast.Try(body, handlers, orelse, finalbody) | ast.TryStar(body, handlers, orelse, finalbody):
                for handler in (each for each in handlers if each.name):
                    self.assign(ast.Name(handler.name or ""), Unknown("the error"), scope)
                self.note_fallbacks([statement for each in handlers for statement in each.body])
                jump = self._try([*body, *orelse], [each.body for each in handlers if _goes_on(each)], scope)
                return self.run(finalbody, scope) or jump
            case ast.Match():
                return self._match(statement, scope)
        return None

    def _if(self, statement: ast.If, scope: Scope) -> Jump | None:
        ways: list[Way] = []
        rest: Sequence[ast.stmt] = [statement]
        otherwise = None
        while len(rest) == 1 and isinstance(link := rest[0], ast.If):
            truth = self.test(link.test, scope)
            rest = link.body if truth else link.orelse
            if truth:
                break
            if truth is None:
                ways.append((holding(link.test), partial(self.run, link.body, scope)))
                otherwise = otherwise or holding(link.test, holds=False)
        if otherwise is None:
            return self.run(rest, scope)
        return self._one_of([*ways, (otherwise, partial(self.run, rest, scope))])

    def _match(self, statement: ast.Match, scope: Scope) -> Jump | None:
        subject = self.force(self.value_of(statement.subject, scope))
        ways: list[Way] = []
        for case in statement.cases:
            fits = None
            if isinstance(case.pattern, ast.MatchValue) and is_plain(value := self.value_of(case.pattern.value, scope)):
                fits = value == subject if is_plain(subject) else None
            elif isinstance(case.pattern, ast.MatchAs) and case.pattern.pattern is None:
                fits = True
            for part in ast.walk(case.pattern):
                if name := getattr(part, "name", None):
                    self.assign(ast.Name(name), Unknown(name), scope)
            text = f"{clip(unparse(statement.subject), 40)} matches {clip(unparse(case.pattern), 40)}"
            if fits is not False:
                ways.append((Condition(partial(str, text)), partial(self.run, case.body, scope)))
            if fits and case.guard is None:
                return self._one_of(ways) if len(ways) > 1 else self.run(case.body, scope)
        return self._one_of([*ways, (Condition(lambda: "no case matches"), lambda: None)])

    def _one_of(self, ways: Sequence[Way]) -> Jump | None:
        """Follow each way, and go on from wherever one of them may have led. One that raises leads nowhere."""
        state, depth = self.state, len(self.state.branches)
        outcomes: list[Writes] = []
        jumps: list[Jump] = []
        onward: list[Condition] = []
        lasting: list[Branch] = []
        for condition, follow in ways:
            state.open(condition)
            jump = follow()
            lasting += state.close(depth + 1)
            written = state.undo()
            if jump != "raise":
                outcomes.append(written)
            if jump is None:
                onward.append(condition)
            elif jump != "raise":
                jumps.append(jump)
        state.merge(outcomes)
        state.reopen(list({each.past: each for each in lasting}.values()))
        if not onward and len(set(jumps)) < 2:
            return jumps[0] if jumps else "raise"
        for jump in dict.fromkeys(jumps):
            state.open(onward[-1] if len(onward) == 1 else Condition(partial(str, f"no {jump} comes first")), jump)
        return None if onward else "continue"

    def _round(
        self, conditions: Sequence[Condition], body: Sequence[ast.stmt], scope: Scope, ends: Sequence[Jump]
    ) -> Jump | None:
        """Follow a loop's body once, and give the jump that certainly ends the loop."""
        state, depth = self.state, len(self.state.branches)
        for condition in conditions:
            state.open(condition)
        jump = self.run(body, scope)
        state.reopen(state.close(depth, ends))
        if jump in ends or not conditions:
            return None if jump in ends else jump
        if jump and jump != "raise":
            state.open(Condition(lambda: f"no {jump} comes first"), jump)
        return None

    def _for(self, statement: ast.For | ast.AsyncFor, scope: Scope) -> Jump | None:
        depth, jump = len(self.state.branches), None
        iterable = self.value_of(statement.iter, scope)
        if self.is_spent or self.as_items(iterable).is_open:
            self._forget_what_is_assigned(statement.body, scope)
        for conditions in self.rounds(iterable, statement.target, scope):
            if jump := self._round(conditions, statement.body, scope, ends=("continue",)):
                break
        jump = jump or self.run(statement.orelse, scope)
        self.state.reopen(self.state.close(depth, ("break",)))
        return None if jump == "break" else jump

    def _forget_what_is_assigned(self, body: Sequence[ast.stmt], scope: Scope) -> None:
        """A body that runs any number of times may see what an earlier round assigned."""
        for node in (each for statement in body for each in ast.walk(statement)):
            if (
                isinstance(node, ast.Name)
                and isinstance(node.ctx, ast.Store)
                and is_plain(scope.own.names.get(node.id, self))
            ):
                self.assign(node, Unknown(node.id), scope)

    def _try(self, body: Sequence[ast.stmt], handlers: Sequence[Sequence[ast.stmt]], scope: Scope) -> Jump | None:
        """Only what is not followed may raise. From the first such thing on, the rest is one way of several."""
        if not handlers:
            return self.run(body, scope)
        state = self.state
        for index, statement in enumerate(body):
            what = clip(scope.module.lines[statement.lineno - 1].strip(), 50)
            depth = len(state.branches)
            attempt = state.attempt(Condition(partial(str, f"{what} succeeds")))
            jump = self._run_caught([statement], scope)
            lasting = state.close(depth + 1)
            written = state.undo()
            go_on = partial(self._go_on, written, lasting, jump)
            if attempt.is_dormant:
                if jump := go_on([], scope):
                    return jump
                continue
            fails = Condition(partial(str, f"{what} fails"))
            ways: list[Way] = [(fails, partial(self._handle, written, each, scope)) for each in handlers]
            if jump == "raise":
                return self._one_of(ways) if len(ways) > 1 else ways[0][1]()
            return self._one_of([(attempt.condition, partial(go_on, body[index + 1 :], scope)), *ways])
        return None

    def _go_on(
        self, written: Writes, lasting: Sequence[Branch], jump: Jump | None, rest: Sequence[ast.stmt], scope: Scope
    ) -> Jump | None:
        """Follow the rest of a `try` after a statement that has run to its end."""
        self.state.merge([written])
        self.state.reopen(lasting)
        return jump or self._run_caught(rest, scope)

    def _handle(self, written: Writes, handler: Sequence[ast.stmt], scope: Scope) -> Jump | None:
        """Follow a handler after a statement that has done some of what it does."""
        self.state.merge([written, {}])
        return self.run(handler, scope)

    def _run_caught(self, body: Sequence[ast.stmt], scope: Scope) -> Jump | None:
        self.catching += 1
        jump = self.run(body, scope)
        self.catching -= 1
        return jump


def _goes_on(handler: ast.ExceptHandler) -> bool:
    """Tell whether the program may outlive an error that a handler catches."""
    match handler.body[-1]:
        case ast.Raise():
            return False
        case ast.Expr(ast.Call(function)) if dotted_name(function) in EXITS:
            return False
    return handler.type is None or dotted_name(handler.type) not in _INTERRUPTS
