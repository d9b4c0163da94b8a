"""Text and questions in, validated answers out."""
