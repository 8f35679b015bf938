"""Every head at a glance, and one head up close; or two models or sentences side by side."""

import streamlit as st

from glassformer import InputError, Run
from glassformer.pictures.badges import findings_table
from glassformer.pictures.output_line import output_html
from glassformer.pictures.scenes.attention import attention_scene
from glassformer.pictures.switch_tags import switch_tags

from ..state.session import Session, change
from ..state.validity import choices
from ..widgets.canvas import show
from ..widgets.controls import bound, choose, toggle
from ..widgets.layout import toolbar, what_to_look_for
from ..widgets.picker import draw_picker, offer_download
from ..widgets.summary import departures, draw_notes, sentence_picker


def draw(session: Session, run: Run) -> None:
    chosen, say, model = session.selection, session.say, session.model
    with toolbar():
        if len(model.kinds) > 1:
            choose(session, "kind")
        what_to_look_for(say(f"look.{chosen.kind if chosen.measure == 'weights' else chosen.measure}"))
        with st.popover(say(f"measure.{chosen.measure}") + say("sinks.hidden") * chosen.sinks):
            choose(session, "measure", show_label=True)
            toggle(session, "sinks", "sinks.label")
            st.caption(say("measure.help"))
        choose(session, "unit")
        toggle(session, "compare", "compare.label")
    if session.view.second.compare:
        _side_by_side(session, run)
    else:
        picture(session, run)
    with st.expander(say("roles.title"), type="compact", key="roles", on_change=change) as details:
        if details.open:
            st.markdown(say("roles.live_method"))
            if model.findings:
                st.markdown(say("roles.method"))
                st.table(findings_table(model, chosen.kind, say), hide_index=True, border="horizontal")


def picture(session: Session, run: Run) -> None:
    show(session, attention_scene(run, session.selection, session.say))


def _side_by_side(session: Session, run: Run) -> None:
    view, say = session.view, session.say
    controls = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with controls:
        text2 = bound(session, "text2")
        st.text_input(
            say("compare.text"), placeholder=say("compare.same"), label_visibility="collapsed", **text2
        )
        draw_picker(session, "model2", view.second.model2 or view.input.model)
    left, right = st.columns(2, gap="xsmall")
    with left:
        st.html(output_html([run], say))
        picture(session, run)
    with right:
        try:
            its_view = session.access.second_side(view)
            runs = session.access.runs(its_view)
        except InputError as error:
            offer_download(session, error, "model2")
            return
        shown = runs[drawn := min(its_view.input.part, len(runs) - 1)]
        with controls:
            if view.second.text2.strip():
                sentence_picker(session, "part2", len(runs))
            if len(shown.kinds) > 1 and (shown.kinds != run.kinds or view.second.kind2):
                kinds = {kind: say(f"kind.{kind}") for kind in choices("kind", shown.model)}
                choose(session, "kind2", kinds, shown=its_view.selection.kind)
        on_left, here = (departures(each, say) + switch_tags(each.switches, say) for each in (view, its_view))
        tags = here if here != on_left else []  # the left's stand above, for both
        st.html(
            output_html(runs, say, tags, drawn)
            if view.second.text2.strip()
            else output_html([shown], say, tags)
        )
        with st.container(gap="xsmall"):  # one place for all that comes and goes
            if left_only := [tag for tag in on_left if tag not in here]:
                st.caption(say("compare.left_only", tags=" · ".join(left_only)))
            draw_notes(runs, shown, say)
        show(session, attention_scene(shown, its_view.selection, say), side="2")
