"""Model trees and model rules."""
