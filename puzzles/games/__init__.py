"""Rules files that come with plywave, each with a level. They use only its public interface."""
