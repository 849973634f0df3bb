//! A device that is wrong does not pass, and nothing is pressed on a guess.
