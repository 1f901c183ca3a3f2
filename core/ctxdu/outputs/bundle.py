"""The bundle: a fit's own text or, for a transcript, the handoff derived from it."""

from ctxdu.amounts import counted
from ctxdu.fit import Fit, fit
from ctxdu.outputs.wording import figure
from ctxdu.secrets import MASK
from ctxdu.sources import Options


def bundle_of(result: Fit, options: Options) -> Fit:
    if result.context.kind != "transcript":
        return result
    from ctxdu.sources.transcripts.handoff import handoff

    return fit(handoff(result.context, result.pinned, result.choices, options))


def size_of(bundle: Fit) -> str:
    return ", ".join(
        filter(
            None, [f"{figure(bundle.fitted, bundle.is_estimate)} tokens", masking_in(bundle.text)]
        )
    )


def masking_in(text: str) -> str:
    return f"{counted(text.count(MASK), 'secret')} masked" if MASK in text else ""
