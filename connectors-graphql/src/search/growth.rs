//! Fills a slice's budget, with what a query most needs first.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use apollo_compiler::Name;

use super::index::is_plumbing;
use super::rank::Relevance;
use super::slice::{Member, Role, Slice};

/// How far a piece is from what was asked for. A field of a result adds about 20.
pub(super) type Distance = usize;

/// Nothing farther is shown, however much room is left.
const HORIZON: Distance = 90;
/// A description comes this long after what it describes.
const PROSE: Distance = 45;
const PROSE_BYTES: usize = 120;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    /// The members of a type become candidates.
    Type(Name),
    Member(Name, usize),
    /// Of a member, or of the type itself.
    Description(Name, Option<usize>),
}

/// The pieces that could be added, nearest first.
#[derive(Default)]
pub(super) struct Growth(BinaryHeap<Reverse<(Distance, Piece)>>);

impl Growth {
    /// Grows from the types that a shown member names.
    pub(super) fn seed(&mut self, member: &Member, distance: Distance) {
        member.names.iter().for_each(|name| self.offer(distance, Piece::Type(name.clone())));
    }

    /// Grows from a member's arguments alone.
    pub(super) fn seed_arguments(&mut self, member: &Member, distance: Distance) {
        let arguments = member.names.iter().rev().skip(1);
        arguments.for_each(|name| self.offer(distance, Piece::Type(name.clone())));
    }

    /// Each type is opened once, so a cycle ends. `is_root` types show only the hits.
    pub(super) fn fill(
        mut self,
        slice: &mut Slice<'_>,
        relevance: &Relevance<'_>,
        is_root: impl Fn(&str) -> bool,
    ) {
        let mut opened = HashSet::new();
        while let Some(Reverse((distance, piece))) = self.0.pop() {
            match piece {
                Piece::Type(name) if is_root(&name) || !opened.insert(name.clone()) => {}
                Piece::Type(name) => {
                    let members = slice.members(&name);
                    // A scalar's description is all that says how to write it.
                    let delay = if members.is_empty() { PROSE } else { PROSE + PROSE / 2 };
                    for (at, step) in steps(&name, members, relevance) {
                        self.offer(distance + step, Piece::Member(name.clone(), at));
                    }
                    self.offer(distance + delay, Piece::Description(name, None));
                }
                Piece::Member(name, at) => {
                    if slice.show(&name, at)
                        && let Some(member) = slice.members(&name).get(at)
                    {
                        self.seed(member, distance);
                        if member.role != Role::EnumValue && !is_plumbing(&member.name) {
                            self.offer(distance + PROSE, Piece::Description(name, Some(at)));
                        }
                    }
                }
                Piece::Description(name, at) => drop(slice.describe(&name, at, PROSE_BYTES)),
            }
        }
    }

    fn offer(&mut self, distance: Distance, piece: Piece) {
        if distance <= HORIZON {
            self.0.push(Reverse((distance, piece)));
        }
    }
}

/// The position of each member that is worth showing, and how much farther it is than its type.
fn steps(of: &str, members: &[Member], relevance: &Relevance<'_>) -> Vec<(usize, Distance)> {
    let current = members.iter().enumerate().filter(|(_, it)| !it.is_deprecated);
    let mut members: Vec<_> = current.collect();
    // A type's main fields have the short names: `id`, `title`, `state`.
    members.sort_by_key(|(_, it)| (it.role == Role::Branch, it.name.len()));
    let has_nodes = members.iter().any(|(_, it)| it.name == "nodes");
    let step = |place: usize, it: &Member| {
        let usual = match (it.role, it.name.as_str()) {
            (Role::RequiredInput, _) => 1,
            (_, "clientMutationId" | "cursor") => HORIZON,
            (Role::Branch, "edges") if has_nodes => HORIZON,
            (Role::Branch, name) if is_plumbing(name) => 5,
            (Role::EnumValue, _) => 5 + place / 2,
            (Role::OptionalInput, _) => 12 + place / 2,
            (Role::Leaf, _) => 12 + place * 2,
            (Role::Branch | Role::Subtype, _) => 20 + place * 3,
        };
        (usual as f32 * (1.0 - relevance.of(of, &it.name))) as Distance
    };
    members.into_iter().enumerate().map(|(place, (at, it))| (at, step(place, it))).collect()
}
