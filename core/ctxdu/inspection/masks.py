"""A fit is of the real text. These are the forms of it that may be copied and shown."""

from dataclasses import replace

from ctxdu.fit import fit
from ctxdu.io.secrets import masked
from ctxdu.model.context import Renditions
from ctxdu.model.fitted import Fit, FittedItem

# Chosen: a draft of more characters than both is over its budget, masked or not.
_LONG_DRAFT = 1_000_000
_CHARACTERS_A_TOKEN = 50


def masked_bundle(result: Fit) -> Fit:
    """Fitted again if it holds a secret, since the masks must be within the limits too."""
    context = result.context

    def hide(text: str) -> str:
        return masked(context.hide(text))

    if context.hide is str and masked(result.text) == result.text:
        return result
    if context.with_masks:
        return fit(context.with_masks(context, hide), result.choices)

    def draft(kept: Renditions) -> str:
        text = context.assemble(kept)
        is_far_over = result.budget is not None and len(text) > max(
            _LONG_DRAFT, result.budget * _CHARACTERS_A_TOKEN
        )
        return text if is_far_over else hide(text)

    again = fit(replace(context, assemble=draft), result.choices)
    final = replace(context, assemble=lambda kept: hide(context.assemble(kept)))
    return replace(again, context=final)


def with_masked_rows(result: Fit) -> Fit:
    """The same figures, with texts that a screen may show."""
    hide = result.context.hide
    if hide is str:
        return result

    def shown(row: FittedItem) -> FittedItem:
        return row._replace(item=replace(row.item, text=hide(row.item.text)), text=hide(row.text))

    components = (replace(one, items=tuple(map(shown, one.items))) for one in result.components)
    return replace(result, components=tuple(components))
