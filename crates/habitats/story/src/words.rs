//! The phrases that several views share.

use crewlab_engine::View;
use crewlab_experiment::{BlueprintId, Slot, Spark};
use crewlab_rules::Vocabulary;
use crewlab_trace::{Failure, Signal};

pub(crate) fn spark(spark: Spark) -> String {
    format!("spark {} (bit {})", spark.id, u8::from(spark.bit))
}

/// The bit, and its provenance if it has any.
pub(crate) fn message(signal: &Signal) -> String {
    let about = signal.receipt_spark.map(|spark| format!(" about spark {spark}"));
    format!("{}{}", u8::from(signal.bit), about.unwrap_or_default())
}

pub(crate) fn slot(vocabulary: &Vocabulary, slot: Slot, value: u8) -> String {
    format!("{} is {}", vocabulary.slot(slot), vocabulary.value(slot, value))
}

/// The edits to a blueprint's copy so far, if it has any.
pub(crate) fn edits(view: View, blueprint: BlueprintId) -> Option<String> {
    let told = view.edits(blueprint).map(|edit| format!("rule {} {}", edit.rule + 1, edit.to));
    let told: Vec<_> = told.collect();
    (!told.is_empty()).then(|| format!("edits ({})", told.join(", ")))
}

/// The slots that have a name or hold something.
pub(crate) fn memory(vocabulary: &Vocabulary, memory: [u8; 4]) -> Vec<String> {
    let slots = Slot::ALL.into_iter().zip(memory);
    let shown = slots.filter(|&(at, value)| value != 0 || vocabulary.slots[at.index()].is_some());
    shown.map(|(at, value)| slot(vocabulary, at, value)).collect()
}

pub(crate) fn failure(failure: Failure) -> &'static str {
    match failure {
        Failure::FuelExhausted => "the run's fuel ran out",
        Failure::ActivationLimit => "it needed more work than `activation_fuel` allows",
        Failure::MovementBlocked => "the way is blocked, or it is not mobile",
        Failure::CargoFull => "it already carries a spark",
        Failure::NotAtSource => "it is not on a source",
        Failure::SourceEmpty => "the source is empty",
        Failure::CargoEmpty => "it carries nothing",
        Failure::NotAtReceiver => "it is not on a depot or a beacon",
        Failure::DepotFull => "the depot is full",
        Failure::BeaconRejectsBit => "the spark has the other bit",
        Failure::NoMessage => "no message is there",
        Failure::NoSignalQueued => "no link took the message",
        Failure::ValveNotAdjacent => "it is not beside the valve",
        Failure::ValveDisabled => "the valve is off",
        Failure::DepotEmpty => "the depot is empty",
        Failure::MaterialFull => "it already holds material",
        Failure::NotAtMaterialStock => "it is not on the stock",
        Failure::MaterialStockEmpty => "the stock is empty",
        Failure::ConstructionNotAdjacent => "it is not beside the site",
        Failure::BlueprintAlreadyBorn => "that has been built already",
        Failure::AssemblyOwnedByOther => "another cell began that",
        Failure::ConstructionTargetOccupied => "a cell stands on the site",
        Failure::MaterialEmpty => "it holds no material",
        Failure::AssemblyMissing => "nothing has been built",
        Failure::AssemblyIncomplete => "the building is not finished",
        Failure::AssemblyReady => "the building is finished",
        Failure::ConstructionLinkNotAdjacent => "the ends of one of the child's links are apart",
        Failure::EditLimit => "the copy has had its eight edits",
        Failure::InvalidEditValue => "the slot holds more than 3, which is no direction",
        Failure::InvalidEditLocus => "the child has no such rule that moves or turns",
        Failure::SameDirection => "the rule has that direction already",
        Failure::EditedBodyTooLarge => "the child would grow past 4,096 bytes",
    }
}
