"""The learned ensemble: trees and neighborhoods on attributes drawn by their importance."""
