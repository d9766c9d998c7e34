//! The sets that `\p{…}` names.

use std::ops::RangeInclusive;
use std::sync::{LazyLock, Mutex, PoisonError};

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};

use crate::charset::{CharSet, END};

/// Walking ICU's trie is slow, so it is done once for all categories.
static CATEGORIES: LazyLock<Vec<(RangeInclusive<u32>, GeneralCategory)>> = LazyLock::new(|| {
    CodePointMapData::<GeneralCategory>::new().iter_ranges().map(|run| (run.range, run.value)).collect()
});

/// Scripts looked up so far, and whether with extensions.
static SCRIPTS: Mutex<Vec<(Script, bool, CharSet)>> = Mutex::new(Vec::new());

fn collect(ranges: impl Iterator<Item = RangeInclusive<u32>>) -> CharSet {
    CharSet::from_ranges(ranges.map(RangeInclusive::into_inner).collect())
}

fn category(group: GeneralCategoryGroup) -> CharSet {
    collect(CATEGORIES.iter().filter(|(_, category)| group.contains(*category)).map(|(range, _)| range.clone()))
}

fn script(name: &str, extensions: bool) -> Option<CharSet> {
    let script = PropertyParser::<Script>::new().get_strict(name)?;
    // The specification leaves this value out: no character has it.
    if script == Script::KatakanaOrHiragana {
        return None;
    }
    let mut known = SCRIPTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((.., set)) = known.iter().find(|entry| (entry.0, entry.1) == (script, extensions)) {
        return Some(set.clone());
    }
    let set = if extensions {
        collect(ScriptWithExtensions::new().get_script_extensions_ranges(script))
    } else {
        collect(CodePointMapData::<Script>::new().iter_ranges_for_value(script))
    };
    known.push((script, extensions, set.clone()));
    Some(set)
}

/// The code points with a property.
pub fn code_points(name: &str, value: Option<&str>) -> Option<CharSet> {
    Some(match (name, value) {
        ("General_Category" | "gc", Some(value)) => {
            category(PropertyParser::<GeneralCategoryGroup>::new().get_strict(value)?)
        }
        ("Script" | "sc", Some(value)) => script(value, false)?,
        ("Script_Extensions" | "scx", Some(value)) => script(value, true)?,
        ("Any", None) => CharSet::range(0, END - 1),
        ("ASCII", None) => CharSet::range(0, 0x7f),
        ("Assigned", None) => category(GeneralCategoryGroup::Unassigned).complement(),
        ("space", None) => code_points("White_Space", None)?,
        (_, None) => collect(CodePointSetData::new_for_ecma262(name.as_bytes())?.iter_ranges()),
        _ => return None,
    })
}

const EMOJI: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));

/// The property of an emoji that is not a basic one.
fn sequence_property(emoji: &str) -> Option<&'static str> {
    if emoji.contains('\u{200d}') {
        return Some("RGI_Emoji_ZWJ_Sequence");
    }
    match emoji.chars().last()? {
        '\u{20e3}' => Some("Emoji_Keycap_Sequence"),
        '\u{e007f}' => Some("RGI_Emoji_Tag_Sequence"),
        '\u{1f1e6}'..='\u{1f1ff}' => Some("RGI_Emoji_Flag_Sequence"),
        '\u{1f3fb}'..='\u{1f3ff}' => Some("RGI_Emoji_Modifier_Sequence"),
        _ => None,
    }
}

/// The members of a property of strings, some of them one code point long.
pub fn strings(name: &str) -> Vec<Vec<u32>> {
    let points = |text: &str| text.chars().map(u32::from).collect::<Vec<u32>>();
    let wanted = |property: &str| name == property || name == "RGI_Emoji";
    let mut members: Vec<_> =
        EMOJI.lines().filter(|emoji| sequence_property(emoji).is_some_and(wanted)).map(points).collect();
    if wanted("Basic_Emoji") {
        let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        let basic = basic.to_code_point_inversion_list_string_list();
        members.extend(basic.code_points().iter_ranges().flatten().map(|c| vec![c]));
        members.extend(basic.strings().iter().map(points));
    }
    members
}
